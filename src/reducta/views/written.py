"""Tell the files that reducta wrote, so that a command replaces its own and nobody else's."""

import re
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path

from reducta.errors import ReductaError
from reducta.files.formats import ending

_OPENING = 2**16  # bytes
_CSV_HEADER = re.compile(r'\ufeff"([^\r\n]*)"\r\n')  # a spreadsheet program drops these quotes
_REPORT_TITLE = re.compile(
    r'<!doctype html>.*?<link rel="icon" href="data:,">\s*<title>(.*?)</title>', re.DOTALL
)


def written_as(path: Path, kind: str) -> bool:
    """Whether a file is a "context", or of a kind in written.toml, as reducta left it.

    A list that was since saved by a spreadsheet program may hold the teacher's notes, and is not.
    """
    with suppress(OSError, LookupError, zipfile.BadZipFile, ReductaError):
        if kind == "context" and ending(path) == ".tex":
            kind = "latex_context"
        if kind == "context":
            return _is_written_context(path)
        part, text = _opening(path)
        kinds = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
        return bool(re.match(kinds[kind][part], text))
    return False


def _opening(path: Path) -> tuple[str, str]:
    with path.open("rb") as stream:
        text = stream.read(_OPENING).decode(errors="replace")
    if text.startswith("PK"):
        return "header", _workbook_header(path)
    if header := _CSV_HEADER.match(text):
        return "header", header[1].replace('","', "|")
    if title := _REPORT_TITLE.match(text):
        return "title", title[1]
    return "text", text


def _workbook_header(path: Path) -> str:
    """The first row, if the workbook is still as its writer left it, which names no author."""
    with zipfile.ZipFile(path) as book:

        def part(name: str) -> str:
            with book.open(f"{name}.xml") as stream:
                return stream.read(16 * _OPENING).decode(errors="replace")

        nobody = "<dc:creator></dc:creator><cp:lastModifiedBy></cp:lastModifiedBy>"
        if nobody not in part("docProps/core") or "<AppVersion>12.0000" not in part("docProps/app"):
            return ""
        places = re.findall(r"<v>(\d+)</v>", part("xl/worksheets/sheet1").partition("</row>")[0])
        # In earlier releases' files, a header's text may stand anywhere among the strings.
        strings = re.findall(r"<t[^>]*>([^<]*)</t>", book.read("xl/sharedStrings.xml").decode())
        return "|".join(strings[int(place)] for place in places)


def _is_written_context(path: Path) -> bool:
    """These formats have no room for a signature, so the signs are our layout and permissions."""
    from reducta.files.contexts import context_bytes, read_context

    private = path.stat().st_mode & 0o077 == 0
    return private and context_bytes(read_context(path), ending(path)) == path.read_bytes()
