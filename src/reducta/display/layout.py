"""Where the nodes and lines of a line diagram go, given the room that each node's labels need."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import dist

Point = tuple[float, float]

_STEP = 84  # between neighbours whose labels are short, unless that would fill more than
_PAGE_WIDTH = 800
_GAP = 10  # between neighbouring labels
_RISE = 40  # at least, between the labels of two layers
_CLEARANCE = 26  # between a line and the centre of a node that it passes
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
    lines: list[list[Point]]  # one for each cover, from the top down
    width: float
    height: float


def arrange(boxes: Sequence[Box], covers: Sequence[tuple[int, int]]) -> Layout:
    """Lay out in layers by Sugiyama's method, so that no two boxes overlap."""
    grid, edges = _grid(len(boxes), covers)
    room = defaultdict(Box, enumerate(boxes))
    layers = defaultdict(list)
    for vertex in sorted(grid, key=lambda vertex: (-grid[vertex][1], grid[vertex][0], vertex)):
        layers[grid[vertex][1]].append(vertex)

    span = [x for x, _ in grid.values()] or [0]
    step = min(_STEP, _PAGE_WIDTH / (max(span) - min(span) or 1))
    places: dict[int, Point] = {}
    top: float = _MARGIN
    rise = max(_RISE, 5 * max(map(len, layers.values()), default=0))  # flat lines run together
    for layer in layers.values():
        y = top + max(room[vertex].above for vertex in layer)
        wanted = [step * grid[vertex][0] for vertex in layer]
        xs = _spread(wanted, [room[vertex].width for vertex in layer])
        places.update((vertex, (x, y)) for vertex, x in zip(layer, xs, strict=True))
        top = y + max(room[vertex].below for vertex in layer) + rise

    left = min((x - room[vertex].width / 2 for vertex, (x, _) in places.items()), default=0)
    right = max((x + room[vertex].width / 2 for vertex, (x, _) in places.items()), default=0)
    places = {vertex: (x - left + _MARGIN, y) for vertex, (x, y) in places.items()}
    centres = [places[node] for node in range(len(boxes))]
    routes = ([places[vertex] for vertex in route] for route in _routes(len(boxes), edges))
    return Layout(
        centres=centres,
        lines=[_straightened(route, centres) for route in routes],
        width=right - left + 2 * _MARGIN,
        height=max(top - rise, 0) + _MARGIN,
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


def _routes(count: int, edges: list[tuple[int, int]]) -> Iterator[list[int]]:
    """Each cover as its upper node, its bends and its lower node."""
    onward = dict(edges)  # a bend has one edge down
    for upper, lower in edges:
        if upper < count:
            route = [upper, lower]
            while route[-1] >= count:
                route.append(onward[route[-1]])
            yield route


def _straightened(route: list[Point], centres: list[Point]) -> list[Point]:
    """A line keeps its bends only where a straight one would seem to touch another node."""
    (x0, y0), (x1, y1) = route[0], route[-1]
    reach = _CLEARANCE * dist(route[0], route[-1])
    passed = ((x, y) for x, y in centres if y0 < y < y1)
    touches = any(abs((x - x0) * (y1 - y0) - (y - y0) * (x1 - x0)) < reach for x, y in passed)
    return route if touches else [route[0], route[-1]]


def _spread(wanted: list[float], widths: list[float]) -> list[float]:
    """Move neighbours apart: the mean of pushing them rightwards and pushing them leftwards."""
    rightwards, leftwards = wanted.copy(), wanted.copy()
    gaps = [(a + b) / 2 + _GAP for a, b in pairwise(widths)]
    for i, gap in enumerate(gaps):
        rightwards[i + 1] = max(rightwards[i + 1], rightwards[i] + gap)
    for i, gap in reversed(list(enumerate(gaps))):
        leftwards[i] = min(leftwards[i], leftwards[i + 1] - gap)
    return [(a + b) / 2 for a, b in zip(rightwards, leftwards, strict=True)]
