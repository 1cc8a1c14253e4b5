"""Users' text made safe for a terminal."""

import re

# Control characters, and those that turn the text after them round.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    r"""One line that cannot drive a terminal.

    >>> print(printable("a\tb\x1b[2J"))
    a b\x1b[2J
    """
    if text.isprintable():
        return text
    return _UNSAFE.sub(lambda sign: " " if sign[0].isspace() else ascii(sign[0])[1:-1], text)
