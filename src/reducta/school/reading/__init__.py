"""Gradebooks and observation sheets, read as their authors meant them."""

from reducta.school.reading.gradebooks import read_gradebook
from reducta.school.reading.headings import column_key

__all__ = ["column_key", "read_gradebook"]
