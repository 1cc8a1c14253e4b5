"""The scales of a sheet, turned and cut into traits as the user or the evidence says."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reducta.errors import Question, ReductaError
from reducta.files.numbers import number
from reducta.files.words import fold
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.fields import Field
from reducta.school.reading.survey import roles
from reducta.school.reading.survey.columns import ColumnReader
from reducta.school.reading.survey.directions import directed
from reducta.school.reading.survey.ladders import SHARED, Replies
from reducta.school.reading.survey.scales import Ladder, Scale, Step, levels, trait_name
from reducta.school.reading.survey.traits import Held, Reading, Trait

_STEPS = range(3, 8)  # how many answers a scale usually has
_UNDIRECTED = {"quantity": Message("survey.why_quantity"), "yes_no": Message("survey.why_either")}


def cut_scales(
    readings: Mapping[Field, Reading], reader: ColumnReader, options: Options
) -> tuple[dict[Field, Message | list[Held]], tuple[Scale, ...]]:
    """The readings with traits for each ladder, and how each ladder was taken."""
    ladders = _directed(readings, reader.ends)
    # What nothing gives a direction is left out, unless the sheet has nothing else.
    others = any(isinstance(it, list) for it in readings.values())
    others |= any(ladder.direction for ladder in ladders.values())
    cuts = {reader.sheet.find(name, "cut"): str(answer) for name, answer in options.cut.items()}
    for field in cuts.keys() - ladders.keys():
        raise ReductaError(Message("survey.no_scale", column=field.name), "cut")
    result: dict[Field, Message | list[Held]] = {}
    scales = []
    for field, reading in readings.items():
        if isinstance(reading, Message):
            result[field] = reading
        elif isinstance(reading, list):
            held = _chosen(reading, reader.ends.get(field))
            result[field] = _withheld(held) if reader.names.within(field.name) else held
        elif not (ladders[field].direction or field in reader.asked) and (
            others or reading.kind == "quantity"
        ):
            result[field] = _UNDIRECTED[reading.kind]
        else:
            ladder = replace(ladders[field], direction=ladders[field].direction or 1)
            steps = levels(ladder, _step(ladder, cuts[field]) if field in cuts else None)
            held = _traits(ladder, steps)
            typed = ladder.kind == "quantity" and not ladder.numeric  # as "Tutor 1" would be
            personal = typed and not roles.has_impersonal_labels(field)
            result[field] = _withheld(held) if personal or reader.names.within(field.name) else held
            answers = tuple(step.answer for step in ladder.worsening)
            first = steps[0].answer if steps else None
            scales.append(Scale(field.name, answers, first, ladder.direction > 0, ladder.basis))
    return result, tuple(scales)


def _directed(readings: Mapping[Field, Reading], ends: Mapping[Field, int]) -> dict[Field, Ladder]:
    """The ladders. The ends that the user chose help to settle the others."""
    ladders, neutral, ticks = {}, {}, []
    for field, reading in readings.items():
        chosen = ends.get(field)
        if isinstance(reading, list) and len(reading) == 1:
            [(trait, has)] = _chosen(reading, chosen)
            ticks += [has.astype(np.float64)] if trait.difficulty and not trait.presumed else []
        elif isinstance(reading, Ladder) and chosen == 0:
            neutral[field] = replace(reading, basis="neither")
        elif isinstance(reading, Ladder) and chosen and reading.basis != "given":
            ladders[field] = replace(reading, direction=chosen, basis="given")
        elif isinstance(reading, Ladder):
            ladders[field] = reading
    return neutral | dict(zip(ladders, directed([*ladders.values()], ticks), strict=True))


def _chosen(held: list[Held], end: int | None) -> list[Held]:
    """Ticks, items or labels, as difficulties or not if the user said which."""
    if end is None:
        return held
    if end < 0 and len(held) > 1:
        raise ReductaError(Message("survey.no_low_end", column=held[0][0].column), "worrying")
    return [(trait.chosen(end), has) for trait, has in held]


def _withheld(held: list[Held]) -> list[Held]:
    """For a column whose header or labels may name a person."""
    return [(replace(trait, shareable=False), has) for trait, has in held]


def _traits(ladder: Ladder, steps: list[Step]) -> list[Held]:
    found, difficulty = [], None if ladder.basis == "assumed" else ladder.is_settled
    for level, step in enumerate(steps):
        has, emphasis = ladder.reaching(step), level > 0 and ladder.two_sided
        # A quantity's label is a cell as it was typed, or may be one student's own figure.
        sharing = has if ladder.numeric else ladder.values == step.value
        safe = ladder.kind != "quantity" or int(sharing.sum()) >= SHARED
        trait = Trait(trait_name(ladder, step), ladder.column, level, emphasis, shareable=safe)
        found.append((replace(trait, difficulty=difficulty), has))
    return found


def _step(ladder: Ladder, answer: str) -> Step:
    """The step that the user named. Numbers may be cut anywhere."""
    for step in ladder.steps:
        if fold(step.answer) == fold(answer):
            return step
    if ladder.numeric and (value := number(fold(answer))) is not None:
        return Step(f"{value:g}", value, 0)
    answers = [step.answer for step in ladder.worsening]
    values = {"column": ladder.column, "answer": answer, "answers": answers}
    raise ReductaError(Message("survey.no_such_answer", **values), "cut")


def order_questions(reader: ColumnReader, usable: int) -> list[Question]:
    """Ask for the order of answers in unknown words, if most of the survey is answered so."""
    labels = {each: frozenset(map(fold, each.counts)) for each in reader.unordered}
    for shared, _ in Counter(labels.values()).most_common(1):
        columns = [each for each, own in labels.items() if len(own) > 1 and own <= shared]
        if len(shared) in _STEPS and len(columns) > max(usable, 1):
            name, order = columns[0].field.name, " < ".join(_likeliest_order(columns))
            message = Message("survey.which_order", count=len(columns), column=name, order=order)
            return [Question("answers", message, proposal={name: order})]
    return []


def _likeliest_order(columns: list[Replies]) -> list[str]:
    """A student's answers lie near each other, which correspondence analysis brings out.

    The rarer end is taken for the worrying one.
    """
    spellings: dict[str, list[str]] = {}
    for text in dict.fromkeys(text for each in columns for text in each.counts):
        spellings.setdefault(fold(text), []).append(text)
    counts = np.array([sum(it.among(texts) for it in columns) for texts in spellings.values()])
    totals = counts.sum(axis=1)
    scaled = counts / np.sqrt(np.outer(totals, np.maximum(counts.sum(axis=0), 1)))
    order = np.argsort(np.linalg.eigh(scaled @ scaled.T)[1][:, -2] / np.sqrt(totals))
    labels = [texts[0] for texts in spellings.values()]
    return [labels[at] for at in (order if totals[order[0]] >= totals[order[-1]] else order[::-1])]
