"""The formal context: which objects have which attributes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.bits import Words
from reducta.display.table import html_table
from reducta.fca import concepts, irreducible, names
from reducta.fca.concepts import Concept, Concepts
from reducta.fca.implications import Implications, canonical_basis, luxenburger_basis
from reducta.fca.incidence import Incidence, incidence_of, transpose
from reducta.fca.lattice import Lattice, build_lattice
from reducta.fca.reduction import Method, Reduction, reduce_attributes

if TYPE_CHECKING:
    from reducta.fca.scaling import Orders, Scales

_SHOWN_OBJECTS, _SHOWN_ATTRIBUTES = 20, 40


class Arrows(NamedTuple):
    """The arrow relations, each as a cross table."""

    down: Context  # the object lacks the attribute, but all with strictly more attributes have it
    up: Context  # the object lacks the attribute, but has all that strictly more objects have


class Context:
    """A cross table of objects and attributes (Wille, Restructuring Lattice Theory, 1982).

    `booleans` is an array, nested lists, a sparse matrix or a data frame. Objects and attributes
    that have no names go by their index.

    >>> context = Context([[1, 1, 0], [0, 1, 1]], ["duck", "dog"], ["flies", "swims", "barks"])
    >>> context.extent(["swims"]), context.closure(["flies"])
    (('duck', 'dog'), ('flies', 'swims'))
    """

    def __init__(
        self,
        booleans: Any,
        objects: Iterable[Hashable] | None = None,
        attributes: Iterable[Hashable] | None = None,
    ) -> None:
        table = booleans if isinstance(booleans, Incidence) else incidence_of(booleans)
        if objects is None:
            objects = table.objects
        if attributes is None:
            attributes = table.attributes
        self.rows: Words = table.rows
        self.objects = names.settle(objects, len(table.rows), "objects")
        self.attributes = names.settle(attributes, table.width, "attributes")
        names.require_distinct(self.attributes)

    @classmethod
    def scale(
        cls,
        table: Any,
        scales: Scales = "nominal",
        *,
        threshold: float = 0.5,
        order: Orders | None = None,
        objects: Iterable[Hashable] | None = None,
    ) -> Context:
        """The context of a many-valued table, with one scale for all columns or one for each.

        "nominal" makes an attribute of each value, "ordinal" of being at least each value, and
        "interordinal" of being at most and at least it. "threshold" crosses degrees from
        `threshold` up. `order` lists a column's values from the lowest, where they are words.

        >>> Context.scale([["red", 1], ["blue", 3]], "ordinal").attributes
        ('0=blue', '0=red', '1>=1', '1>=3')
        """
        from reducta.fca.scaling import scale_table  # Nothing else here needs Polars.

        return cls(scale_table(table, scales, threshold, order or {}), objects)

    @cached_property
    def columns(self) -> Words:
        """For each attribute its objects, packed as `rows` packs each object's attributes."""
        return transpose(self.rows, len(self.attributes))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of objects and of attributes."""
        return len(self.objects), len(self.attributes)

    def to_numpy(self) -> NDArray[np.bool_]:
        """The cross table, with a row for each object."""
        return bits.unpack(self.rows, len(self.attributes))

    def positions(self, attributes: Iterable[Hashable]) -> NDArray[np.intp]:
        """The column numbers of some attributes."""
        return self._attribute_index.locate(attributes)

    def having(self, attributes: NDArray[np.intp]) -> Words:
        """`extent` for column numbers, packed."""
        return _intersection(self.columns[attributes], len(self.objects))

    def shared_by(self, objects: NDArray[np.intp]) -> Words:
        """`intent` for row numbers, packed."""
        return _intersection(self.rows[objects], len(self.attributes))

    def extent(self, attributes: Iterable[Hashable]) -> tuple[Hashable, ...]:
        """The objects that have all these attributes."""
        return names.pick(self.objects, bits.members(self.having(self.positions(attributes))))

    def intent(self, objects: Iterable[Hashable]) -> tuple[Hashable, ...]:
        """The attributes that all these objects have."""
        shared = self.shared_by(self._object_index.locate(objects))
        return names.pick(self.attributes, bits.members(shared))

    def closure(self, attributes: Iterable[Hashable]) -> tuple[Hashable, ...]:
        """The attributes that always come with these."""
        shared = self.shared_by(bits.members(self.having(self.positions(attributes))))
        return names.pick(self.attributes, bits.members(shared))

    def object_closure(self, objects: Iterable[Hashable]) -> tuple[Hashable, ...]:
        """The objects that have all that these have in common."""
        return self.extent(self.intent(objects))

    def restrict(self, attributes: Iterable[Hashable]) -> Context:
        """The same objects with only these attributes, in column order."""
        return self._with_attributes(np.unique(self.positions(attributes)))

    def transpose(self) -> Context:
        """The dual context, in which objects and attributes change places."""
        return Context(Incidence(self.columns, len(self.objects)), self.attributes, self.objects)

    def clarify(self, *, objects: bool = True, attributes: bool = True) -> Context:
        """Keep only the first of equal rows, and of equal columns."""
        context = self
        if objects:
            twins = irreducible.first_twins(context.rows)
            context = context._with_objects(irreducible.leaders(twins))
        if attributes:
            twins = irreducible.first_twins(context.columns)
            context = context._with_attributes(irreducible.leaders(twins))
        return context

    def reduce(self, *, objects: bool = True, attributes: bool = True) -> Context:
        """The smallest subcontext whose lattice has the same shape."""
        context = self.clarify(objects=objects, attributes=attributes)
        if attributes:
            context = context.restrict(context.reduction().reduct)
        if objects:
            twins = irreducible.first_twins(context.rows)
            gaps = irreducible.gaps(context.rows, context.columns, twins)
            context = context._with_objects(np.flatnonzero(gaps.any(axis=1)))
        return context

    def arrows(self) -> Arrows:
        """The arrow relations (Ganter and Wille, Formal Concept Analysis, 1999)."""
        down = irreducible.gaps(self.rows, self.columns, irreducible.first_twins(self.rows))
        up = irreducible.gaps(self.columns, self.rows, irreducible.first_twins(self.columns))
        return Arrows(self._with_rows(down), self._with_rows(transpose(up, len(self.objects))))

    def reduction(self, method: Method = "direct", limit: int | None = None) -> Reduction:
        """The core, interchangeable and unnecessary attributes, and all reducts."""
        return reduce_attributes(self, method, limit)

    def count_concepts(self, min_support: int = 0, limit: int | None = None) -> int:
        """How many concepts have at least `min_support` objects. Past `limit` is an error."""
        return concepts.count_concepts(self, min_support, limit)

    def concepts(self, min_support: int = 0, limit: int | None = None) -> Concepts:
        """The concepts, sized and indexable. Past `limit` of them is an error."""
        return concepts.list_concepts(self, min_support, limit)

    def iter_concepts(self, min_support: int = 0) -> Iterator[Concept]:
        """The concepts one by one, in bounded memory."""
        return concepts.iter_concepts(self, min_support)

    def largest_concepts(self, k: int) -> Concepts:
        """The `k` concepts that have the most objects, the largest first."""
        return concepts.largest_concepts(self, k)

    def lattice(self, min_support: int = 0, limit: int | None = None) -> Lattice:
        """The concepts with their order. Past `limit` of them is an error."""
        return build_lattice(self, min_support, limit)

    def implications(self, min_support: int = 0, limit: int | None = None) -> Implications:
        """The canonical basis, or its part that `min_support` objects bear out."""
        return canonical_basis(self, min_support, limit)

    def association_rules(
        self, min_support: int = 1, min_confidence: float = 0.0, limit: int | None = None
    ) -> Implications:
        """The Luxenburger basis of the rules that have exceptions."""
        return luxenburger_basis(self, min_support, min_confidence, limit)

    @cached_property
    def _attribute_index(self) -> names.Index:
        return names.Index(self.attributes)

    @cached_property
    def _object_index(self) -> names.Index:
        return names.Index(self.objects)

    def _with_rows(self, rows: Words) -> Context:
        return Context(Incidence(rows, len(self.attributes)), self.objects, self.attributes)

    def _with_objects(self, kept: NDArray[np.intp]) -> Context:
        table = Incidence(self.rows[kept], len(self.attributes))
        return Context(table, names.pick(self.objects, kept), self.attributes)

    def _with_attributes(self, kept: NDArray[np.intp]) -> Context:
        table = Incidence(transpose(self.columns[kept], len(self.objects)), len(kept))
        return Context(table, self.objects, names.pick(self.attributes, kept))

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Context)
            and tuple(self.objects) == tuple(other.objects)
            and tuple(self.attributes) == tuple(other.attributes)
            and np.array_equal(self.rows, other.rows)
        )

    def __hash__(self) -> int:
        return hash(self.shape)

    def __repr__(self) -> str:
        height, width = self.shape
        crosses = bits.sizes(self.rows).sum()
        return f"<Context: {height:,} objects, {width:,} attributes, {crosses:,} crosses>"

    def _repr_html_(self) -> str:
        attributes = self.attributes[:_SHOWN_ATTRIBUTES]
        more = ["…"] * (len(self.attributes) > len(attributes))
        marks = np.where(bits.unpack(self.rows[:_SHOWN_OBJECTS], len(attributes)), "×", "")
        rows = ([name, *row, *more] for name, row in zip(self.objects, marks, strict=False))
        return html_table(["", *attributes, *more], rows, len(self.objects))


def _intersection(sets: Words, size: int) -> Words:
    """The intersection of no sets is everything."""
    if not len(sets):
        return bits.full(size)
    common: Words = np.bitwise_and.reduce(sets, axis=0)
    return common
