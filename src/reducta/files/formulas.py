"""Text in a CSV file that a spreadsheet would otherwise run as a formula."""

import re

FORMULA = r"^('*\s*[=+\-@＝＋－＠])"  # how one starts, in either width, or did before `defuse`


def defuse(text: str) -> str:
    """An apostrophe in front keeps it text.

    >>> defuse("=1+1"), restore(defuse("=1+1")), defuse("a=1")
    ("'=1+1", '=1+1', 'a=1')
    """
    return f"'{text}" if re.match(FORMULA, text) else text


def restore(text: str) -> str:
    """The inverse of `defuse`."""
    return text.removeprefix("'") if re.match(FORMULA, text) else text
