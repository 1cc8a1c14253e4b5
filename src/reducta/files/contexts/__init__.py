"""Contexts in files. A file is read by its content, and written as its ending says."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from os import PathLike
from pathlib import Path

from reducta.errors import ReductaError
from reducta.fca.context import Context
from reducta.fca.scaling import Cuts, Scales
from reducta.files.contexts import burmeister, fimi, json_formats, slf, tabular, xml_formats
from reducta.files.formats import OPENING, context_format, ending, format_of
from reducta.files.grid import read_grid
from reducta.files.headerless import with_first_row
from reducta.files.printed import opening_unfenced, unfenced
from reducta.files.saving import save
from reducta.files.source import Source, Upload, file_name, read_bytes
from reducta.messages import Message

_READERS = {
    "burmeister": burmeister.read,
    "slf": slf.read,
    "xml": xml_formats.read,
    "json": json_formats.read,
    "fimi": fimi.read,
}
WRITERS: dict[str, Callable[[Context], bytes]] = {
    ".cxt": burmeister.write,
    ".cex": xml_formats.write,
    ".dat": fimi.write,
    ".csv": tabular.write,
    ".tex": lambda context: context.to_latex().encode(),
}
# Formats that would otherwise pass for tables: their endings, and what their first bytes match.
_UNREAD = {
    "Colibri": (".con .bri", rb"(?:\s*+#.*+)*+(?:\s*+[^\n:;]++:[^\n;]*+;\r?$)++\s*+.*+\Z"),
    "ConScript": (".csc", rb"(?s).*?^[ \t]*+(?:FORMAL_CONTEXT|LINE_DIAGRAM|CONCRETE_SCALE)\s"),
    "ToscanaJ": (".csx", rb"(?s)\s*+(?:<\?.*?)?<conceptualSchema"),
    "Galicia RCF": (".rcf .rcft", rb"\s*+(?:\[Relational Context\]|FormalContext\s)"),
    "OAL": (".oal", None),
    "conexp-clj simple": ("", rb"conexp-clj simple"),
    "Anonymous Burmeister": ("", rb"A\s++(?:\d++\s++)*+(?:[Xx.]++\s*+)++\Z"),
    "GraphML": (".graphml", rb"(?s)\s*+(?:<\?.*?)?<graphml"),
    "XML": ("", rb"(?s)\s*+<(?!html|table|meta)([a-z]++)[^>]*+>.*?</\1>"),
    "LaTeX": (".tex", rb"\s*+\\begin\{"),
}


def is_context_file(source: Source) -> bool:
    """Whether this file is in an FCA tool's format, and so no table of cells."""
    opening = source.data if isinstance(source, Upload) else b""
    if isinstance(source, str | PathLike):
        with suppress(OSError):  # Reading it will say what is wrong.
            if Path(source).is_file():  # A pipe can be read only once.
                with Path(source).open("rb") as stream:
                    opening = stream.read(OPENING)
    return format_of(source, opening_unfenced(opening)) == "context"


def read_context(
    source: Source,
    *,
    scale: Scales | None = None,
    threshold: float = 0.5,
    cuts: Cuts | None = None,
    id: str | None = None,
    header: bool | None = None,
    pairs: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    on_note: Callable[[Message], object] = lambda note: None,
) -> Context:
    """Read a context from an FCA tool's file, ARFF, delimited text, a workbook or a frame.

    A table of ticks, or of degrees from 0 to 1, is a cross table. Any other is scaled nominally,
    unless `scale` says otherwise.

    Parameters
    ----------
    source
        The file, or a data frame.
    scale, threshold
        How columns of many values become attributes, and the degree from which a cell is a cross.
    cuts
        For some columns, the numbers at which to divide them.
    header, pairs
        Whether a table's first row holds names, and whether each row is an object and an attribute.
    id
        The column of object names, or "" if there is none.
    sheet, encoding
        A workbook's sheet, and a text file's encoding where it is not detected.
    on_note
        Hears what was chosen unasked.

    Returns
    -------
    Context

    Examples
    --------
    >>> read_context(Upload("pond.dat", b"1 2\\n2 3\\n"))
    <Context: 2 objects, 3 attributes, 4 crosses>
    """
    if isinstance(source, str | PathLike | Upload):
        source = unfenced(Upload(file_name(source), read_bytes(source)))
        tabled = bool(scale or cuts or id)
        if header is None and not pairs and (kind := _format(source, tabled)):
            return _READERS[kind](source, encoding, on_note)
    headed = not pairs if header is None else header
    grid = read_grid(source, sheet=sheet, encoding=encoding, header=headed, row_names=True)
    for note in grid.notes:
        on_note(note)
    if pairs:
        return tabular.read_pairs(grid, may_have_header=header is None)
    if header is None:
        tabular.require_header(grid)
        named = [id, *(cuts or ()), *(scale if isinstance(scale, Mapping) else ())]
        if isinstance(source, Upload) and tabular.is_headerless(grid, named):
            on_note(Message("files.first_row_is_data", file=source.name))
            grid = with_first_row(source, grid, sheet, encoding)
        else:
            tabular.refuse_baskets(grid)
    return tabular.read(grid, scale, threshold, cuts or {}, id, on_note)


def _format(file: Upload, tabled: bool) -> str | None:
    """The name of a file's reader, or None for a table, which a `tabled` call expects."""
    kind, opening = format_of(file, file.data), file.data[:OPENING]
    if kind != "text":
        return context_format(file, opening) if kind == "context" else None
    for name, (endings, signature) in _UNREAD.items():
        if ending(file) in endings.split() or (signature and re.match(signature, opening, re.M)):
            raise ReductaError(Message("context.unread_format", file=file.name, format=name))
    return "fimi" if not tabled and fimi.resembles(opening) else None


def context_bytes(context: Context, suffix: str) -> bytes:
    """The content of a file with this ending: .cxt, .cex, .dat, .csv or .tex."""
    if suffix.lower() not in WRITERS:
        raise ReductaError(Message("context.unknown_format", suffix=suffix, known=list(WRITERS)))
    return WRITERS[suffix.lower()](context)


def write_context(context: Context, path: str | PathLike[str]) -> None:
    """Write a .cxt, .cex, FIMI .dat, .csv or LaTeX .tex file, whole or not at all.

    Parameters
    ----------
    context, path
        What to write, and where. The ending picks the format.

    Examples
    --------
    >>> write_context(read_context("examples/six-attributes.csv"), "six.cxt")
    """
    save(path, context_bytes(context, ending(path)))
