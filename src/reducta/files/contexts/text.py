"""Lines and names, as the formats share them."""

import re
from collections.abc import Callable, Sequence

from reducta.errors import LimitError
from reducta.fca.names import Names
from reducta.files.cells import MAX_ROWS
from reducta.files.grid import distinct_names
from reducta.files.source import File, file_name, read_text
from reducta.messages import Message

Listener = Callable[[Message], object]

_UNWRITABLE = re.compile("[\x00-\x08\x0a-\x1f\ud800-\udfff\ufffe\uffff]+")


def read_lines(file: File, encoding: str | None) -> list[str]:
    """The lines without their ends. Only a line feed or a carriage return ends one."""
    text = read_text(file, encoding).replace("\r\n", "\n").replace("\r", "\n")
    if text.count("\n") > MAX_ROWS:
        raise LimitError(Message("context.too_many_lines", file=file_name(file), limit=MAX_ROWS))
    return text.split("\n")


def told_apart(names: Sequence[str]) -> list[str]:
    """A name that is empty or stands twice gets its position."""
    return distinct_names(names, [str(at) for at in range(1, len(names) + 1)])


def writable(names: Names) -> list[str]:
    """Names as text on one line, without the control characters that no format allows."""
    return [_UNWRITABLE.sub(" ", str(name)) for name in names]
