"""What an observation sheet shows: the traits worth watching, and the groups of students."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from reducta.fca.context import Context
from reducta.fca.equivalence_classes import Steps
from reducta.fca.lattice import Lattice
from reducta.fca.reduction import Method
from reducta.messages import Message
from reducta.school.counselling import difficulties
from reducta.school.counselling.difficulties import StudentTraits
from reducta.school.counselling.key_traits import KeyTrait
from reducta.school.counselling.signs import Sign
from reducta.school.counselling.teams import Team
from reducta.school.gradebook import Outcome, Skipped
from reducta.school.reading.survey.scales import Scale
from reducta.school.reading.survey.traits import Trait

MAX_GROUPS = 10_000
MAX_DRAWN = 1_000
MAX_MEMBERS = 500_000  # in all the groups of a saved file together
_FEWEST_SAVED = 100


@dataclass(frozen=True)
class Group:
    """All the students who share some traits, and all the traits that they share."""

    traits: tuple[str, ...]
    size: int
    context: Context = field(repr=False, compare=False)

    @cached_property
    def students(self) -> tuple[str, ...]:
        """Their ids, in the sheet's order."""
        return tuple(map(str, self.context.extent(self.traits)))


@dataclass(frozen=True)
class Profile:
    """Traits that go together beyond chance, and the ids of the students who have them all."""

    traits: tuple[str, ...]
    students: tuple[str, ...]
    near: Mapping[str, str] = field(hash=False)  # who lacks one of three or more traits, and which


@dataclass(frozen=True, eq=False)
class Sheet:
    """An observation sheet as a context, with what else was read from it."""

    context: Context  # students by id, and traits
    origins: tuple[Trait, ...]  # one for each trait
    names: Mapping[str, str] = field(default_factory=dict)  # by id
    scales: tuple[Scale, ...] = ()
    outcome: Outcome | None = None
    failed: NDArray[np.int8] | None = None  # for each student 1, 0, or -1 where it is unknown
    skipped: tuple[Skipped, ...] = ()
    notes: tuple[Message, ...] = ()
    cautions: tuple[Message, ...] = ()


@dataclass(frozen=True)
class GroupFindings:
    """The answer of `groups`: first what tolerates noise, then the exact lattice and reduction."""

    student_count: int
    trait_counts: Mapping[str, int]  # every trait, in column order, and how many students have it
    key_details: tuple[KeyTrait, ...]
    profiles: tuple[Profile, ...]
    signs: tuple[Sign, ...]  # none without an outcome
    teams: tuple[Team, ...]  # none unless a size was asked for
    method: Method
    core: tuple[str, ...]
    interchangeable: tuple[tuple[str, ...], ...]
    unnecessary: tuple[str, ...]
    # A student has an unnecessary trait exactly when they have all of these; none: everyone has it.
    determined_by: Mapping[str, tuple[str, ...]]
    reduct: tuple[str, ...]
    reduct_count: int
    concept_count: int | None  # None past the limit on concepts
    groups: tuple[Group, ...] = field(repr=False)  # the largest first; a long list is cut short
    highlights: tuple[Group, ...]  # a handful of them, largest first
    notes: tuple[Message, ...]
    steps: Steps | None = field(repr=False)  # the method "classes" only
    limit: int = field(repr=False)  # on the concepts counted
    sheet: Sheet = field(repr=False, compare=False)

    @property
    def context(self) -> Context:
        """Students by id, and traits."""
        return self.sheet.context

    @property
    def names(self) -> Mapping[str, str]:
        """By id; empty if the sheet has no names."""
        return self.sheet.names

    @property
    def scales(self) -> tuple[Scale, ...]:
        """How each column of ordered answers was taken."""
        return self.sheet.scales

    @property
    def outcome(self) -> Outcome | None:
        """What the signs are signs of."""
        return self.sheet.outcome

    @property
    def skipped(self) -> tuple[Skipped, ...]:
        """The columns that were left out."""
        return self.sheet.skipped

    @property
    def cautions(self) -> tuple[Message, ...]:
        """About cells that were not understood."""
        return self.sheet.cautions

    @property
    def distinct_traits(self) -> int:
        """The number of traits, with a scale's thresholds counted as one."""
        return sum(trait.level == 0 for trait in self.sheet.origins)

    @property
    def unsettled(self) -> tuple[str, ...]:
        """The columns with a trait of which nothing tells whether it is a difficulty."""
        traits = (it for it in self.sheet.origins if it.difficulty is None)
        return tuple(dict.fromkeys(it.column for it in traits if self.trait_counts[it.name]))

    @property
    def presumed(self) -> tuple[str, ...]:
        """The columns whose ticks count as difficulties though their wording does not say so."""
        traits = (it for it in self.sheet.origins if it.presumed)
        return tuple(dict.fromkeys(it.column for it in traits if self.trait_counts[it.name]))

    @property
    def key_traits(self) -> tuple[str, ...]:
        """The few traits that best keep the differences between students."""
        return tuple(each.trait for each in self.key_details)

    @cached_property
    def students(self) -> tuple[StudentTraits, ...]:
        """Every student, the one with most difficulties first."""
        return tuple(difficulties.ranked(self.context, self.sheet.origins))

    @cached_property
    def rare_traits(self) -> dict[str, tuple[str, ...]]:
        """The difficulties that too few have to form a group, each with its students' ids."""
        return difficulties.rare(self.context, self.sheet.origins)

    @property
    def saved_groups(self) -> tuple[Group, ...]:
        """The largest groups, as many as a file can list with all their students."""
        members = np.cumsum([group.size for group in self.groups])
        return self.groups[: max(_FEWEST_SAVED, int((members <= MAX_MEMBERS).sum()))]

    def outcome_counts(self, traits: Iterable[str] = ()) -> tuple[int, int]:
        """Of the students with these traits, how many had the outcome, and how many are known."""
        if self.sheet.failed is None:
            return 0, 0
        rows = difficulties.holders(self.context, traits)
        return int((self.sheet.failed[rows] == 1).sum()), int((self.sheet.failed[rows] >= 0).sum())

    def label(self, traits: Iterable[str]) -> tuple[str, ...]:
        """Some traits without the thresholds that a tighter one among them implies."""
        origins = [self.sheet.origins[at] for at in self.context.positions(traits)]
        tighter = {(trait.column, trait.level - 1) for trait in origins}
        return tuple(trait.name for trait in origins if (trait.column, trait.level) not in tighter)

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
