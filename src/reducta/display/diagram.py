"""Line diagrams of concept lattices in SVG, in which each name stands once.

An attribute is written above the greatest concept that has it, and an object below the least
(Ganter and Wille, Formal Concept Analysis, 1999, section 1.1). The SVG has no style sheet or
script, so it looks the same in a file, in a notebook and under a strict security policy.
"""

import html
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain
from unicodedata import east_asian_width

from reducta.display.layout import Box, Point, arrange
from reducta.messages import Language, Message

_FONT = "'Segoe UI', Arial, 'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_INK, _QUIET, _LINE, _ACCENT, _TINT = "#1d2b33", "#55646d", "#98a7af", "#17607a", "#e3f0f4"
_SIZE, _LEADING = 12, 15
_LABEL_WIDTH = 124
_ATTRIBUTES_SHOWN, _OBJECTS_SHOWN, _TOOLTIP_SHOWN = 4, 3, 40
_CROWD = 24  # of more objects than this, naming two says nothing
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Node:
    """A concept, and the objects and attributes that are written beside it."""

    extent: tuple[str, ...]
    intent: tuple[str, ...]
    own_objects: tuple[str, ...] = ()
    own_attributes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Diagram:
    """Some or all of a lattice's `total` concepts. A cover is (lower, upper), by position.

    >>> top, bottom = Node(("x", "y"), (), ("x",)), Node(("y",), ("a",), ("y",), ("a",))
    >>> Diagram([top, bottom], [(1, 0)], total=2).svg().count("<circle")
    2
    """

    nodes: Sequence[Node]
    covers: Sequence[tuple[int, int]]
    total: int

    def svg(self, lang: Language = "en") -> str:
        """A standalone picture. The number in a circle is the size of the concept's extent."""
        figures = [_Figure.of(node, lang) for node in self.nodes]
        layout = arrange([figure.box for figure in figures], self.covers)
        note = Message("diagram.partial", shown=len(self.nodes), total=self.total).text(lang)
        partial = len(self.nodes) < self.total
        width = round(max(layout.width, _width(note) + 24 if partial else 0))
        height = round(layout.height + (2 * _LEADING if partial else 0))
        points = (" ".join(f"{x:.0f},{y:.0f}" for x, y in line) for line in layout.lines)
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
            f' viewBox="0 0 {width} {height}" font-family="{_FONT}" font-size="{_SIZE}"'
            f' text-anchor="middle" xml:lang="{lang}">',
            f'<rect width="{width}" height="{height}" fill="#fff"/>',
            f'<g transform="translate({(width - layout.width) / 2:.0f})">',
            f'<g fill="none" stroke="{_LINE}" stroke-width="1.2" stroke-linejoin="round">',
            *(f'<polyline points="{line}"/>' for line in points),
            "</g>",
            *(figure.svg(i, layout.centres[i]) for i, figure in enumerate(figures)),
            "</g>",
            _text(note, height - _LEADING, f'x="{width // 2}" fill="{_QUIET}"') if partial else "",
            "</svg>",
        ]
        return "\n".join(parts)

    def _repr_svg_(self) -> str:
        return self.svg()


@dataclass(frozen=True)
class _Figure:
    """One node as it is drawn: a numbered circle, with lines of text above and below."""

    number: str
    above: list[list[str]]  # the lines of each attribute
    below: list[str]
    tooltip: str

    @classmethod
    def of(cls, node: Node, lang: Language) -> "_Figure":
        attributes = _first(node.own_attributes, _ATTRIBUTES_SHOWN, lang)
        crowd = len(node.own_objects) > _CROWD
        objects = [] if crowd else _first(node.own_objects, _OBJECTS_SHOWN, lang)
        sides = (_first(side, _TOOLTIP_SHOWN, lang) for side in (node.intent, node.extent))
        return cls(
            number=f"{len(node.extent):,}",
            above=[_wrap(name) for name in attributes],
            below=_fill(objects),
            tooltip="\n".join(", ".join(side) or "∅" for side in sides),
        )

    @property
    def radius(self) -> float:
        return max(12, 3.5 * len(self.number) + 4)

    @property
    def box(self) -> Box:
        widest = max(map(_width, chain(*self.above, self.below)), default=0)
        above, below = sum(map(_height, self.above)), _height(self.below)
        return Box(max(2 * self.radius, widest + 12), self.radius + above, self.radius + below)

    def svg(self, position: int, centre: Point) -> str:
        fill, ink = (_ACCENT, "#fff") if self.above else ("#fff", _INK)
        tops = accumulate(map(_height, self.above), initial=-self.box.above)
        pills = (
            _label(lines, top, _TINT, _INK) for lines, top in zip(self.above, tops, strict=False)
        )
        return (
            f'<g class="node" data-node="{position}"'
            f' transform="translate({centre[0]:.0f} {centre[1]:.0f})">'
            f"<title>{_escape(self.tooltip)}</title>"
            + "".join(pills)
            + _label(self.below, self.radius + 2, "#fff", _QUIET)
            + f'<circle r="{self.radius}" fill="{fill}" stroke="{_ACCENT}" stroke-width="1.5"/>'
            + _text(self.number, 4, f'fill="{ink}" font-size="11" font-weight="600"')
            + "</g>"
        )


def _height(lines: list[str]) -> int:
    return _LEADING * len(lines) + 7 if lines else 0


def _label(lines: list[str], top: float, paper: str, ink: str) -> str:
    if not lines:
        return ""
    width = max(map(_width, lines)) + 10
    backing = (
        f'<rect x="{-width / 2:.0f}" y="{top:.0f}" width="{width:.0f}"'
        f' height="{_LEADING * len(lines) + 5}" rx="4" fill="{paper}" fill-opacity=".75"/>'
    )
    rows = (_text(line, top + _LEADING * i - 1, f'fill="{ink}"') for i, line in enumerate(lines, 1))
    return backing + "".join(rows)


def _text(words: str, y: float, attributes: str) -> str:
    return f'<text y="{y:.0f}" {attributes}>{_escape(words)}</text>'


def _escape(words: str) -> str:
    return html.escape(_NOT_XML.sub("\ufffd", words), quote=False)


def _first(names: Sequence[str], limit: int, lang: Language) -> list[str]:
    if len(names) <= limit:
        return list(names)
    return [*names[: limit - 1], Message("diagram.more", count=len(names) - limit + 1).text(lang)]


def _fill(names: list[str]) -> list[str]:
    """Short names share a line."""
    together = ", ".join(names)
    if names and _width(together) <= 0.6 * _LABEL_WIDTH:
        return [together]
    return [line for name in names for line in _wrap(name)]


def _wrap(name: str) -> list[str]:
    """At most three lines. The tooltip has the whole of a longer name."""
    if _width(name) <= _LABEL_WIDTH:
        return [name]
    letters = int(len(name) * _LABEL_WIDTH / _width(name))
    return textwrap.wrap(name, letters, max_lines=3, placeholder="…")


def _width(words: str) -> float:
    """A generous guess in pixels, as the reader's font is unknown."""

    def ems(letter: str) -> float:
        if east_asian_width(letter) in "WF" or letter in "MWmw@%":
            return 1
        return 0.74 if letter.isupper() else 0.36 if letter in " ,.:;'fijlrt" else 0.64

    return _SIZE * sum(map(ems, words))
