"""The local page: the whole job in a browser, with nothing leaving the computer."""

from reducta.web.app import create_app
from reducta.web.server import serve

__all__ = ["create_app", "serve"]
