"""A table as HTML, for notebooks."""

from collections.abc import Iterable
from html import escape


def html_table(headers: Iterable[object], rows: Iterable[Iterable[object]], total: int) -> str:
    """The first rows of a table that has `total` in all. Every cell stays text.

    >>> html_table(["a"], [["<b>"]], 1)
    '<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>&lt;b&gt;</td></tr></tbody></table>'
    """
    headers = list(headers)
    body = [_row("td", row) for row in rows]
    if len(body) < total:
        body.append(f'<tr><td colspan="{len(headers)}">… {len(body):,} / {total:,}</td></tr>')
    return f"<table><thead>{_row('th', headers)}</thead><tbody>{''.join(body)}</tbody></table>"


def _row(tag: str, cells: Iterable[object]) -> str:
    return f"<tr>{''.join(f'<{tag}>{escape(str(cell))}</{tag}>' for cell in cells)}</tr>"
