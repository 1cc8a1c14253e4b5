"""A lattice as a graph for others to draw: our line diagram, Graphviz and networkx."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any

from reducta.errors import ReductaError
from reducta.messages import Message

if TYPE_CHECKING:
    from reducta.display.diagram import Diagram
    from reducta.fca.lattice import Lattice

# Graphviz reads backslash sequences and HTML entities in a label.
_DOT_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
_CONTROL = re.compile(r"[\x00-\x1f]+")


def to_diagram(lattice: Lattice, total: int) -> Diagram:
    """The diagram of all of `lattice`, which stands for one of `total` concepts."""
    from reducta.display.diagram import Diagram, Node

    nodes = [
        Node(
            extent=_texts(concept.extent),
            intent=_texts(concept.intent),
            own_objects=_texts(lattice.own_objects(at)),
            own_attributes=_texts(lattice.own_attributes(at)),
        )
        for at, concept in enumerate(lattice)
    ]
    return Diagram(nodes, [(lower, upper) for lower, upper in lattice.covers.tolist()], total)


def to_dot(lattice: Lattice) -> str:
    """Each node shows its own attributes, its support and its own objects."""
    lines = ["digraph lattice {", "  rankdir=BT;", "  node [shape=box, style=rounded];"]
    lines.append("  edge [arrowhead=none];")
    for at, support in enumerate(lattice.concepts.supports.tolist()):
        parts = (lattice.own_attributes(at), [f"({support})"], lattice.own_objects(at))
        label = "\\n".join(_dot_text(", ".join(_texts(part))) for part in parts if part)
        lines.append(f'  {at} [label="{label}"];')
    lines.extend(f"  {lower} -> {upper};" for lower, upper in lattice.covers.tolist())
    return "\n".join([*lines, "}", ""])


def to_networkx(lattice: Lattice) -> Any:
    """Each node has its `concept`, `intent` and `support`."""
    try:
        import networkx
    except ImportError as error:
        raise ReductaError(Message("concepts.needs_networkx")) from error
    graph = networkx.DiGraph()
    for at, concept in enumerate(lattice):
        graph.add_node(at, concept=concept, intent=concept.intent, support=concept.support)
    graph.add_edges_from(lattice.covers.tolist())
    return graph


def _texts(names: Iterable[Hashable]) -> tuple[str, ...]:
    return tuple(map(str, names))


def _dot_text(text: str) -> str:
    return _CONTROL.sub(" ", text).translate(_DOT_ESCAPES)
