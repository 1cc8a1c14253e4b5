"""What an observation sheet shows, told to a counsellor."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal

from reducta.messages import Message
from reducta.school.counselling import difficulties
from reducta.school.counselling.groups import Group, GroupFindings, Profile
from reducta.school.reading.survey.wording import complains, is_sentence, tone
from reducta.views.document import Block, Bullets, Document, Fold, Paragraph, Section, Table, Text
from reducta.views.stories import parts, reduction
from reducta.views.stories.sequences import sequences
from reducta.views.words import apart, number, percent, student

# A terminal has about a screenful. The page shows teams where they are asked for, and a report,
# which cannot be asked for more, leaves out no student.
Medium = Literal["terminal", "page", "report"]

_ON_SCREEN = 5  # entries of a list in the terminal's short form
_NAMED = 3  # and of a list within an entry
_LONGEST_NAME = 70  # characters of a trait there
_NOT_UNDERSTOOD = (
    "survey.why_labels",
    "survey.why_codes",
    "survey.why_either",
    "survey.why_quantity",
)
_SHARING = 4  # questions that must begin alike for the beginning to tell nothing


def groups_story(
    findings: GroupFindings,
    explain: bool = False,
    limit: int | None = parts.LIMIT,
    medium: Medium = "report",
) -> Document:
    """Key traits, signs, profiles and students, then why. `limit=None` shortens no list."""
    brief = medium == "terminal" and limit is not None and not explain
    told = _Teller(findings, None if medium == "report" else _ON_SCREEN if brief else limit, brief)
    teams = [] if medium == "page" else teams_blocks(findings, limit if told.limit else None)
    sections = [
        Section(None, [*told.key_traits(), *told.directions(), *told.cautions()]),
        Section(Message("traits.signs_title"), told.signs()),
        Section(Message("traits.profiles_title"), told.profiles()),
        Section(Message("traits.rare_title"), told.rare()),
        told.students(),
        Section(Message("traits.teams_title"), teams),
    ]
    if brief:
        sections.append(Section(None, [Paragraph(_closing(findings), "aside")]))
    else:
        others = [each for each in findings.groups if each.traits and each.size]
        reading: list[Block] = [Bullets(findings.notes)] if findings.notes else []
        reading += [*_scales(findings), *parts.skipped_columns(findings.skipped, limit)]
        largest = [*told.groups(others[:limit]), *parts.rest(len(others), limit)]
        sections += [
            Section(Message("traits.diagram_title"), reduction.diagrams(findings)),
            Section(Message("story.reading_title"), reading, folded=True),
            Section(Message("traits.traits_title"), reduction.traits(findings, limit), folded=True),
            Section(Message("traits.others_title"), largest, folded=True),
            *(sequences(findings, limit) if explain else ()),
            Section(Message("story.method_title"), reduction.method(findings), folded=True),
        ]
    return Document(Message("traits.title"), [section for section in sections if section.blocks])


@dataclass(frozen=True)
class _Teller:
    findings: GroupFindings
    limit: int | None  # on lists of students
    brief: bool

    def key_traits(self) -> list[Block]:
        findings, keys = self.findings, self.findings.key_details
        size = number(findings.student_count)
        if not keys:
            return [Paragraph(Message("traits.alike", size=size), "answer")]
        total = findings.distinct_traits
        values = {
            "count": len(keys),
            "total": total,
            "size": size,
            "share": percent(keys[-1].keeps),
        }
        answer = Message("traits.key", **values)
        if len(keys) == total:
            answer = Message("traits.all_key", **values)
        headers = Message("traits.keeps"), Message("traits.steadiness"), Message("traits.key_trait")
        rows = [
            (
                number(findings.trait_counts[key.trait]),
                percent(round(key.keeps, 6)),
                percent(key.steadiness),
                self._standing(key.trait, key.stands_for),
            )
            for key in keys
        ]
        table = Table((Message("steps.students"), *headers), rows, (0, 1, 2))
        help: list[Block] = [] if self.brief else [Paragraph(Message("traits.key_help"), "aside")]
        return [Paragraph(answer, "answer"), table, *help]

    def _standing(self, trait: str, others: Sequence[str]) -> Text:
        if not others or self.brief:
            return self._name(trait)
        scaled = {scale.column for scale in self.findings.scales}
        short = {it.name: it.column for it in self.findings.sheet.origins if it.column in scaled}
        questions = [short.get(other, other) for other in others]
        return Message("traits.stands_for", trait=trait, others=self._listed(questions, _NAMED))

    def directions(self) -> list[Block]:
        """How each column was taken whose answers do not themselves say what is worrying."""
        findings, limit = self.findings, min(self.limit or parts.LIMIT, parts.LIMIT)
        inferred = [it for it in findings.scales if it.basis in ("others", "question")]
        inferred.sort(key=lambda it: it.basis != "others")  # as a long list is cut short
        rising = {it.column: it.rising for it in findings.scales}
        kinds = {
            "traits.high_worries": [it.column for it in inferred if it.rising],
            "traits.low_worries": [it.column for it in inferred if not it.rising],
            "traits.presumed": findings.presumed,
            "traits.high_unsettled": [it for it in findings.unsettled if rising.get(it)],
            "traits.low_unsettled": [it for it in findings.unsettled if rising.get(it) is False],
            "traits.unsettled": [it for it in findings.unsettled if it not in rising],
        }
        said = [Message(key, columns=self._listed(it, limit)) for key, it in kinds.items() if it]
        return [Paragraph(_in_a_row([*said, Message("traits.turn")]), "aside")] if said else []

    def cautions(self) -> list[Block]:
        shown = self.findings.cautions[: 2 if self.brief else None]
        left = len(self.findings.cautions) - len(shown)
        return parts.cautions([*shown, *[Message("traits.more_cautions", count=left)] * bool(left)])

    def signs(self) -> list[Block]:
        findings = self.findings
        if findings.outcome is None:
            return []
        had, known = findings.outcome_counts()
        overall = Message(
            "traits.overall",
            outcome=reduction.outcome_name(findings.outcome),
            share=parts.share(had, known),
            unknown=Message("traits.unknown", count=findings.student_count - known)
            if known < findings.student_count
            else "",
            verdict=Message("traits.signs_are") if findings.signs else Message("traits.no_signs"),
        )
        heads = [self._together(sign.traits) for sign in findings.signs]
        shares = [parts.share(sign.correct, sign.covered) for sign in findings.signs]
        folds = [
            Fold(Message("traits.who"), [self._having(sign.traits)])
            for sign in findings.signs
            if not self.brief
        ]
        return [Paragraph(overall), *([Bullets(shares, False, heads, folds)] if heads else ())]

    def profiles(self) -> list[Block]:
        profiles = self.findings.profiles
        if not profiles:
            return [Paragraph(Message("traits.no_profiles"))]
        heads = [self._head(each.traits, len(each.students)) for each in profiles]
        if self.brief:
            return [Bullets(list(map(self._in_short, profiles)), True, heads)]
        members = [self._people(each.students) for each in profiles]
        return [Bullets(members, True, heads, list(map(self._near, profiles)))]

    def _in_short(self, profile: Profile) -> Message:
        said = [Message("traits.members", members=self._people(profile.students, _NAMED))]
        near = [Message("traits.near", count=len(profile.near))] * bool(profile.near)
        return _in_a_row(said + near)

    def _near(self, profile: Profile) -> Fold | None:
        lacking: dict[str, list[str]] = {trait: [] for trait in profile.traits}
        for id, trait in profile.near.items():
            lacking[trait].append(id)
        lines = [
            Message("traits.lacking", trait=trait, who=self._people(ids))
            for trait, ids in lacking.items()
            if ids
        ]
        return Fold(Message("traits.near", count=len(profile.near)), lines) if lines else None

    def students(self) -> Section:
        """By their difficulties, or by all their traits if none is known to be one."""
        findings = self.findings
        ranked = difficulties.ranked(findings.context, findings.sheet.origins)
        room = _NAMED if self.brief and findings.signs else self.limit
        shown = list(islice((each for each in ranked if each.traits), room))
        judged = any(each.difficulties for each in shown)
        rows = [
            (
                student(each.id, findings.names),
                number(len(each.difficulties if judged else each.traits)),
                self._own(each, judged),
            )
            for each in shown
        ]
        title, last = Message("traits.students_title"), Message("traits.difficulties")
        if not judged:
            title, last = Message("traits.unjudged_title"), Message("traits.own_traits")
        headers = Message("traits.student"), Message("traits.count"), last
        cut = len(shown) == self.limit and not self.brief
        more = parts.rest(findings.student_count, self.limit) if cut else []
        return Section(title, [Table(headers, rows, (1,)), *more] if rows else [])

    def _own(self, each: difficulties.StudentTraits, judged: bool) -> Message:
        room = _NAMED if self.brief else self.limit
        worrying = set(each.difficulties)
        others = [trait for trait in each.traits if trait not in worrying]
        if not (judged and others) or (self.brief and len(worrying) >= _NAMED):
            return self._listed(each.difficulties or others, room)
        listed = self._listed(each.difficulties, room) if worrying else Message("story.none")
        rest = self._listed(others, _NAMED - len(worrying) if self.brief else room)
        return Message("traits.besides", difficulties=listed, others=rest)

    def rare(self) -> list[Block]:
        """Never shortened, as these students are in no group."""
        names, rare = self.findings.names, self.findings.rare_traits
        who = [parts.listed(apart(student(id, names) for id in ids)) for ids in rare.values()]
        if self.brief and len(rare) > _NAMED:
            pairs = zip(map(self._name, rare), who, strict=True)
            return [
                Paragraph(_in_a_row([Message("traits.held", trait=t, who=w) for t, w in pairs]))
            ]
        return [Bullets(who, heads=list(map(self._name, rare)))] if rare else []

    def groups(self, groups: Sequence[Group]) -> list[Block]:
        heads = [self._head(group.traits, group.size) for group in groups]
        members = [self._having(group.traits) for group in groups]
        return [Bullets(members, heads=heads)] if groups else []

    def _head(self, traits: Sequence[str], size: int) -> Message:
        return Message("traits.group", traits=self._together(traits), count=size)

    def _together(self, traits: Sequence[str]) -> str:
        return " + ".join(map(self._name, self.findings.label(traits)))

    def _name(self, trait: str) -> str:
        """A question loses the opening that others share, and if it is still long, its middle."""
        if not self.brief:
            return trait
        opening = max(filter(trait.startswith, self._openings), key=len, default="")
        trait = "…" * bool(opening) + trait.removeprefix(opening)
        if len(trait) <= _LONGEST_NAME:
            return trait
        return f"{trait[: _LONGEST_NAME // 2].rstrip()}…{trait[-_LONGEST_NAME // 2 :].lstrip()}"

    @cached_property
    def _openings(self) -> list[str]:
        """Such as "In the last month, how often have you "."""
        columns = {trait.column[:_LONGEST_NAME] for trait in self.findings.sheet.origins}
        starts = Counter(it[: gap.end()] for it in columns for gap in re.finditer(" |，", it))
        shared = (it for it, count in starts.items() if count >= _SHARING and is_sentence(it))
        return [it for it in shared if not (tone(it) or complains(it))]

    def _listed(self, traits: Sequence[str], limit: int | None) -> Message:
        return parts.first(map(self._name, traits), len(traits), limit)

    def _having(self, traits: Sequence[str]) -> Message:
        return self._people(self.findings.context.extent(traits))

    def _people(self, ids: Sequence[object], limit: int | None = None) -> Message:
        named = (student(str(id), self.findings.names) for id in ids)
        return parts.first(named, len(ids), limit or self.limit, people=True)


def _in_a_row(sentences: Sequence[Message]) -> Message:
    """Joined by halves, so that many do not nest deeply."""
    if len(sentences) == 1:
        return sentences[0]
    first, second = sentences[: len(sentences) // 2], sentences[len(sentences) // 2 :]
    return Message("traits.in_a_row", first=_in_a_row(first), second=_in_a_row(second))


def _scales(findings: GroupFindings) -> list[Block]:
    items = [
        Message(
            "traits.scale",
            column=each.column,
            answers=" < ".join(each.answers),
            cut=each.cut or Message("story.none"),
            basis=BASES[each.basis],
        )
        for each in findings.scales
        if each.answers
    ]
    return [Paragraph(Message("traits.scales")), Bullets(items)] if items else []


BASES = {
    "given": Message("traits.basis_given"),
    "answers": Message("traits.basis_answers"),
    "question": Message("traits.basis_question"),
    "others": Message("traits.basis_others"),
    "assumed": Message("traits.basis_assumed"),
    "neither": Message("traits.basis_neither"),
    "presumed": Message("traits.basis_presumed"),
}


def _closing(findings: GroupFindings) -> Message:
    # The list is cut short, so it begins with the answers that may have told of a difficulty.
    skipped = sorted(findings.skipped, key=lambda each: each.why.key not in _NOT_UNDERSTOOD)
    unused = [each.name for each in skipped if each.why.key != "reading.why_identity"]
    said = [Message("traits.unused", columns=parts.first(unused, len(unused), 8))] * bool(unused)
    return _in_a_row([*said, Message("traits.more")])


def teams_blocks(findings: GroupFindings, limit: int | None = None) -> list[Block]:
    if not findings.teams:
        return []
    bearers = Counter(findings.names.values())
    namesakes = {
        id: student(id, findings.names) for id, name in findings.names.items() if bearers[name] > 1
    }
    items = [
        parts.listed(apart(map(namesakes.get, team.ids, team.names)))
        for team in findings.teams[:limit]
    ]
    return [
        Paragraph(Message("traits.teams")),
        Bullets(items, numbered=True),
        *parts.rest(len(findings.teams), limit),
        *([Paragraph(Message("traits.namesakes"), "aside")] if namesakes else ()),
    ]
