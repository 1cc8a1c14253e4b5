"""Documents as HTML: a report in one file, and the templates that the page shares with it."""

from reducta.views.html.rendering import report

__all__ = ["report"]
