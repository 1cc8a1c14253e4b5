"""What an observation sheet shows: the traits worth watching, and the groups of students."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, cast

from reducta.fca.context import Context
from reducta.fca.reduction import Method
from reducta.messages import Message
from reducta.school.gradebook import Skipped
from reducta.school.teams import Team

if TYPE_CHECKING:
    from reducta.fca.lattice import Lattice
    from reducta.fca.sequences import Steps

MAX_GROUPS = 10_000
MAX_DRAWN = 1_000


@dataclass(frozen=True)
class Group:
    """All the students who share some traits, and all the traits that they share."""

    traits: tuple[str, ...]
    size: int
    context: Context = field(repr=False, compare=False)

    @cached_property
    def students(self) -> tuple[str, ...]:
        """Their ids, in the sheet's order."""
        return cast(tuple[str, ...], self.context.extent(self.traits))


@dataclass(frozen=True)
class GroupFindings:
    """The answer of `groups`."""

    method: Method
    student_count: int
    core: tuple[str, ...]
    interchangeable: tuple[tuple[str, ...], ...]
    unnecessary: tuple[str, ...]
    # A student has an unnecessary trait exactly when they have all of these; none: everyone has it.
    determined_by: Mapping[str, tuple[str, ...]]
    reduct: tuple[str, ...]
    reduct_count: int
    concept_count: int | None  # None past the limit on concepts
    groups: tuple[Group, ...] = field(repr=False)  # largest first, at most MAX_GROUPS
    highlights: tuple[Group, ...]  # the handful that matter, largest first
    teams: tuple[Team, ...]  # none unless a size was asked for
    trait_counts: Mapping[str, int]  # every trait, in column order, and how many students have it
    names: Mapping[str, str] = field(repr=False)  # by id; empty if the sheet has no names
    skipped: tuple[Skipped, ...]
    notes: tuple[Message, ...]
    steps: Steps | None = field(repr=False)  # the method "classes" only
    context: Context = field(repr=False)  # students by id, and traits

    @property
    def lattice_support(self) -> int:
        """The fewest students of a group in `lattice`: 0 unless that had to be cut short."""
        return self.groups[MAX_DRAWN].size + 1 if len(self.groups) > MAX_DRAWN else 0

    @cached_property
    def lattice(self) -> Lattice:
        """The groups in their order, before reduction."""
        return self.context.lattice(min_support=self.lattice_support)

    @cached_property
    def reduced_lattice(self) -> Lattice:
        """The same groups, described by the suggested reduct alone."""
        return self.lattice.restrict(self.reduct)
