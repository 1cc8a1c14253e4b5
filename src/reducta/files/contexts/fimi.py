"""FIMI's .dat: a line an object, which lists its attributes as whole numbers."""

import re
from itertools import pairwise

import numpy as np
import polars as pl

from reducta import bits
from reducta.errors import ReductaError
from reducta.fca.context import Context
from reducta.fca.incidence import Incidence, pack_crosses
from reducta.files.contexts.text import Listener, read_lines
from reducta.files.source import File, file_name
from reducta.messages import Message

_ITEM = re.compile(r"0|[1-9][0-9]{0,17}")
_FEWEST_STEPS = 6  # from one number to the next, which seldom all rise by chance


def read(file: File, encoding: str | None, _on_note: Listener) -> Context:
    """The attributes are the numbers that occur, whether they start from 0 or from 1."""
    lines = read_lines(file, encoding)
    while lines and not lines[-1]:
        lines.pop()
    if not lines:
        raise ReductaError(Message("context.fimi_empty", file=file_name(file)))
    words = pl.Series(lines, dtype=pl.String).str.extract_all(r"\S+")
    objects = np.repeat(np.arange(len(lines)), words.list.len().cast(pl.Int64).to_numpy())
    typed = words.explode().drop_nulls()
    items = typed.cast(pl.UInt64, strict=False)
    if items.has_nulls():
        at = items.is_null().arg_true()[0]
        place = {"file": file_name(file), "line": objects[at] + 1}
        raise ReductaError(Message("context.fimi_item", value=typed[at][:40], **place))
    attributes = items.unique().sort().to_numpy()
    if attributes.max(initial=0) <= 1 and np.bincount(objects).max(initial=0) > len(attributes):
        raise ReductaError(Message("context.no_header", file=file_name(file)))
    columns = np.searchsorted(attributes, items.to_numpy())
    rows = pack_crosses(objects, columns, len(lines), len(attributes))
    return Context(Incidence(rows, len(attributes)), attributes=attributes)


def resembles(opening: bytes) -> bool:
    """Whether the lines are sets of numbers of several sizes, or all ascend, unlike a table's."""
    if not re.fullmatch(rb"[0-9 \r\n]+", opening):
        return False
    rows = [line.split() for line in opening.splitlines()[:-1] if line.strip()]
    if any(len(set(row)) < len(row) for row in rows):
        return False
    steps = [(len(a), a) < (len(b), b) for row in rows for a, b in pairwise(row)]
    sizes = set(map(len, rows))  # Two numbers a line may be a list of pairs.
    return len(sizes) > 1 or (sizes != {2} and len(steps) >= _FEWEST_STEPS and all(steps))


def write(context: Context) -> bytes:
    """Attributes keep their names if those are all numbers, and are otherwise counted from 1."""
    items = [str(name) for name in context.attributes]
    if not all(map(_ITEM.fullmatch, items)):
        items = [str(number) for number in range(1, len(items) + 1)]
    # A space stands for an object without attributes, as empty lines at the end are not objects.
    lines = (
        " ".join(items[at] for at in bits.members(row).tolist()) or " " for row in context.rows
    )
    return "".join(f"{line}\n" for line in lines).encode()
