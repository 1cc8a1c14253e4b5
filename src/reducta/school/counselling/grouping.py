"""From an observation sheet to its findings."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import repeat
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from reducta import bits
from reducta.errors import LimitError, ReductaError, require_choice
from reducta.fca.concepts import default_limit
from reducta.fca.context import Context
from reducta.fca.incidence import Incidence, require_share
from reducta.fca.reduction import Method
from reducta.files.contexts import is_context_file, read_context
from reducta.files.contexts.text import told_apart
from reducta.files.source import Source
from reducta.messages import Message, SettingName
from reducta.school.counselling.groups import MAX_GROUPS, Group, GroupFindings, Profile, Sheet
from reducta.school.counselling.highlights import choose_highlights
from reducta.school.counselling.key_traits import find_key_traits
from reducta.school.counselling.profiles import find_profiles, fitting
from reducta.school.counselling.signs import find_signs
from reducta.school.counselling.teams import form_teams
from reducta.school.gradebook import Options, Outcome, Skipped
from reducta.school.reading import read_observations
from reducta.school.reading.survey.ladders import SHARED
from reducta.school.reading.survey.lists import Names
from reducta.school.reading.survey.traits import Trait, end, ticked
from reducta.settings import takes

MAX_COUNTED = 5_000_000
MAX_COMPARED, MAX_SAMPLED = 500, 20_000  # traits and students from which profiles are found
_WITNESSES = 64  # students, whose extents fit in one word


@takes("groups")
def group(
    source: Source | Context,
    *,
    method: Method,
    team_size: int | None,
    limit: int | None,
    threshold: float,
    **reading: Any,
) -> GroupFindings:
    """Find which traits of an observation sheet are worth watching, and who forms groups.

    Parameters
    ----------
    source
        A sheet, a survey's export, a data frame, a `Context` or a context file.

    Returns
    -------
    GroupFindings
        The key traits, profiles and students, any signs and teams, and the exact reduction.

    Examples
    --------
    >>> group("examples/observations.csv").profiles[0].traits
    ('violent tendency', 'strong personality')
    """
    require_share("threshold", threshold)
    sheet = _read(source, Options(**reading), threshold)
    findings = findings_of(sheet, method, limit)
    if team_size is None:
        return findings
    names = [sheet.names.get(id, id) for id in _texts(sheet.context.objects)]
    return replace(findings, teams=form_teams(sheet.context, names, team_size))


def _read(source: Source | Context, options: Options, threshold: float) -> Sheet:
    notes: list[Message] = []
    if is_context_file(source):
        source = read_context(source, encoding=options.encoding, on_note=notes.append)
    if isinstance(source, Context):
        return _of_context(source, options, notes)
    seen = read_observations(source, options, threshold)
    names = {id: name for id, name in zip(seen.ids, seen.names or (), strict=False) if name}
    context = Context(seen.matrix, seen.ids, seen.traits)
    told = seen.skipped, seen.notes, seen.cautions
    return Sheet(context, seen.origins, names, seen.scales, seen.outcome, seen.failed, *told)


def _of_context(given: Context, options: Options, notes: Sequence[Message]) -> Sheet:
    """With text for names, each student's being their own. The outcome is one of its attributes."""
    ids, traits = told_apart(_texts(given.objects)), _texts(given.attributes)
    for setting in ("join", "fail", "answers", "cut"):
        if getattr(options, setting):
            raise ReductaError(
                Message("groups.not_for_contexts", setting=SettingName(setting)), setting
            )
    for setting in ("ignore", "worrying"):
        for name in getattr(options, setting):
            require_choice(setting, name, traits)
    whole = Context(Incidence(given.rows, len(traits)), ids, traits)
    context = whole.restrict(set(traits) - {*options.ignore, options.outcome})
    if not all(context.shape):
        raise ReductaError(Message("groups.empty"))
    people, counts = Names(ids), bits.sizes(context.columns)
    origins = tuple(
        _attribute(name, count, people, options.worrying.get(name))
        for name, count in zip(_texts(context.attributes), counts.tolist(), strict=True)
    )
    skipped = tuple(Skipped(name, Message("reading.why_ignored")) for name in options.ignore)
    sheet = Sheet(context, origins, skipped=skipped, notes=tuple(notes))
    if options.outcome is None:
        return sheet
    require_choice("outcome", options.outcome, traits)
    failed = bits.unpack(whole.columns[traits.index(options.outcome)], len(ids))
    return replace(sheet, outcome=Outcome(options.outcome), failed=failed.astype(np.int8))


def _attribute(name: str, count: int, people: Names, worrying: str | None) -> Trait:
    """A context may have been scaled from a table, as in "Roommate=Ann" and "Anxiety=no"."""
    scaled = "=" in name
    trait = Trait(name, name) if scaled else ticked(name)
    if worrying is not None:
        if end(worrying) < 0:
            raise ReductaError(Message("survey.no_low_end", column=name), "worrying")
        trait = trait.chosen(end(worrying))
    return replace(trait, shareable=not people.within(name) and (not scaled or count >= SHARED))


def findings_of(sheet: Sheet, method: Method, limit: int | None) -> GroupFindings:
    """Everything but the teams."""
    context, notes = sheet.context, list(sheet.notes)
    limit = default_limit(context, MAX_COUNTED) if limit is None else limit
    if (concept_count := _count(context, limit)) is None:
        notes += [Message("groups.too_many", limit=limit)]
        notes += [Message("groups.direct_instead")] * (method == "classes")
        method = "direct"
    reduction = context.reduction(method, limit)
    largest = context.largest_concepts(MAX_GROUPS)
    names = np.array(context.attributes, dtype=object)
    intents = (tuple(names[bits.unpack(intent, len(names))]) for intent in largest.intents)
    groups = tuple(map(Group, intents, largest.supports.tolist(), repeat(context)))
    counts = bits.sizes(context.columns)
    traits, ticks = _compared(sheet, counts)
    failed = sheet.failed
    return GroupFindings(
        student_count=context.shape[0],
        trait_counts=dict(zip(_texts(context.attributes), counts.tolist(), strict=True)),
        key_details=find_key_traits(ticks, traits),
        profiles=tuple(_profile(context, [traits[at] for at in it]) for it in find_profiles(ticks)),
        signs=() if failed is None else find_signs(context, failed == 1, failed >= 0),
        teams=(),
        method=method,
        core=_texts(reduction.core),
        interchangeable=tuple(map(_texts, reduction.interchangeable)),
        unnecessary=_texts(reduction.unnecessary),
        determined_by={str(one): _texts(by) for one, by in reduction.determined_by.items()},
        reduct=_texts(reduction.reduct),
        reduct_count=reduction.count,
        concept_count=concept_count,
        groups=groups,
        highlights=tuple(groups[at] for at in choose_highlights(largest, reduction.reduct)),
        notes=tuple(notes),
        steps=reduction.steps,
        limit=limit,
        sheet=sheet,
    )


def _count(context: Context, limit: int) -> int | None:
    """The number of concepts, or None past the limit.

    In a survey, the students with most traits alone form too many, and that is quick to see.
    """
    fullest = np.argsort(-bits.sizes(context.rows))[:_WITNESSES]
    try:
        if context.shape[0] > _WITNESSES and context.shape[1] > math.log2(max(limit, 1)):
            Context(Incidence(context.rows[fullest], context.shape[1])).count_concepts(limit=limit)
        return context.count_concepts(limit=limit)
    except LimitError:
        return None


def _compared(sheet: Sheet, counts: NDArray[np.int64]) -> tuple[list[str], NDArray[np.bool_]]:
    """The ticks in which to seek key traits and profiles.

    A scale gives only its mildest threshold, since the others go with that one by definition.
    """
    mildest = np.flatnonzero([trait.level == 0 for trait in sheet.origins])
    kept = np.sort(mildest[np.argsort(-counts[mildest], kind="stable")[:MAX_COMPARED]])
    traits = [sheet.origins[at].name for at in kept]
    rows = sheet.context.restrict(traits).rows
    if len(rows) > MAX_SAMPLED:  # sorted first, so that the sheet's order does not matter
        rows = rows[np.random.default_rng(0).choice(np.lexsort(rows.T), MAX_SAMPLED, replace=False)]
    return traits, bits.unpack(rows, len(traits))


def _profile(context: Context, traits: list[str]) -> Profile:
    ticks, ids = context.restrict(traits).to_numpy(), cast(Sequence[str], context.objects)
    short = np.flatnonzero(fitting(ticks) & ~ticks.all(axis=1)).tolist()
    near = {ids[at]: traits[lack] for at, lack in zip(short, ticks[short].argmin(1), strict=True)}
    return Profile(tuple(traits), _texts(context.extent(traits)), near)


def _texts(names: Iterable[Hashable]) -> tuple[str, ...]:
    return tuple(map(str, names))
