"""Where the nodes and lines of a line diagram go, given the room that each node's labels need."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

Point = tuple[float, float]

_STEP = 56  # between neighbours whose labels are short
_GAP = 14  # between neighbouring labels
_RISE = 34  # between the labels of two layers
_MARGIN = 12


@dataclass(frozen=True)
class Box:
    """The room around a node's centre, in pixels."""

    width: float = 0
    above: float = 0
    below: float = 0


@dataclass(frozen=True)
class Layout:
    centres: list[Point]
    segments: list[tuple[Point, Point]]  # a line that skips a layer bends there, to miss its nodes
    width: float
    height: float


def arrange(boxes: Sequence[Box], covers: Sequence[tuple[int, int]]) -> Layout:
    """Lay out in layers by Sugiyama's method, so that no two boxes overlap."""
    grid, edges = _grid(len(boxes), covers)
    room = defaultdict(Box, enumerate(boxes))
    layers = defaultdict(list)
    for vertex in sorted(grid, key=lambda vertex: (-grid[vertex][1], grid[vertex][0], vertex)):
        layers[grid[vertex][1]].append(vertex)

    places: dict[int, Point] = {}
    top: float = _MARGIN
    for layer in layers.values():
        y = top + max(room[vertex].above for vertex in layer)
        wanted = [_STEP * grid[vertex][0] for vertex in layer]
        xs = _spread(wanted, [room[vertex].width for vertex in layer])
        places.update((vertex, (x, y)) for vertex, x in zip(layer, xs, strict=True))
        top = y + max(room[vertex].below for vertex in layer) + _RISE

    left = min((x - room[vertex].width / 2 for vertex, (x, _) in places.items()), default=0)
    right = max((x + room[vertex].width / 2 for vertex, (x, _) in places.items()), default=0)
    places = {vertex: (x - left + _MARGIN, y) for vertex, (x, y) in places.items()}
    return Layout(
        centres=[places[node] for node in range(len(boxes))],
        segments=[(places[upper], places[lower]) for upper, lower in edges],
        width=right - left + 2 * _MARGIN,
        height=max(top - _RISE, 0) + _MARGIN,
    )


def _grid(
    count: int, covers: Sequence[tuple[int, int]]
) -> tuple[dict[int, Point], list[tuple[int, int]]]:
    """Unit positions of the nodes, and of the bends, which are numbered from `count` up."""
    from fast_sugiyama import from_edges

    # A root above every maximal node makes the graph connected, and leaves no node out.
    root = count
    maximal = set(range(count)) - {lower for lower, _ in covers}
    edges = [(upper, lower) for lower, upper in covers] + [(root, node) for node in sorted(maximal)]
    if not edges:
        return {}, []
    positions, _, _, segments = from_edges(edges, vertex_spacing=1, ranking_type="up")[0]
    grid = {vertex: place for vertex, place in positions if vertex != root}
    return grid, sorted(segment for segment in segments if root not in segment)


def _spread(wanted: list[float], widths: list[float]) -> list[float]:
    """Move neighbours apart: the mean of pushing them rightwards and pushing them leftwards."""
    rightwards, leftwards = wanted.copy(), wanted.copy()
    gaps = [(a + b) / 2 + _GAP for a, b in pairwise(widths)]
    for i, gap in enumerate(gaps):
        rightwards[i + 1] = max(rightwards[i + 1], rightwards[i] + gap)
    for i, gap in reversed(list(enumerate(gaps))):
        leftwards[i] = min(leftwards[i], leftwards[i + 1] - gap)
    return [(a + b) / 2 for a, b in zip(rightwards, leftwards, strict=True)]
