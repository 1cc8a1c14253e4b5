"""The pieces that several stories are told with."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import islice

from reducta.messages import Message
from reducta.school.findings import Finding, Quality
from reducta.school.gradebook import Outcome, Skipped
from reducta.school.signs import labels
from reducta.views.document import Block, Bullets, Paragraph
from reducta.views.words import apart, number, percent

LIMIT = 20  # the entries of a long list that are shown unless all are asked for
FEW = 5  # and of a list in a brief story

# Notes, and reasons to leave a column out, that hold no guess which a teacher need check.
_ROUTINE = (
    "reading.chose_id",
    "reading.failing_values",
    "reading.why_identity",
    "reading.why_running",
    "reading.why_extra",
    "reading.why_outcome",
    "activity.log",
    "activity.medians",
    "activity.holiday",
    "activity.why_counted",
)


def rest(total: int, limit: int | None) -> list[Block]:
    """How to see what a list of `total` entries leaves out, if it leaves out any."""
    if limit is None or total <= limit:
        return []
    return [Paragraph(Message("story.rest", shown=limit, total=number(total)), "aside")]


def listed(names: Iterable[Hashable], limit: int | None = None) -> Message:
    """The first names of a list and how many more there are, or "none"."""
    items = list(names)
    if limit is not None and len(items) > limit:
        return Message("story.list_more", items=items[:limit], more=number(len(items) - limit))
    return Message("story.list", items=items) if items else Message("story.none")


def first(names: Iterable[str], total: int, limit: int | None, people: bool = False) -> Message:
    """`listed` for names that may hold commas, and are worded only as far as they are shown."""
    shown = list(islice(names, limit))
    if len(shown) == total:
        return listed(apart(shown))
    values = {"items": apart(shown), "more": number(total - len(shown))}
    return Message("traits.more_students" if people else "story.list_more", **values)


def share(count: int, total: int) -> Message:
    return Message("traits.share", count=count, total=total, rate=percent(count / max(total, 1)))


def series(names: Sequence[Hashable], limit: int | None = None) -> Message:
    """A list inside a sentence: "Quiz3, Quiz5 and Quiz6"."""
    if len(names) < 2 or (limit is not None and len(names) > limit):
        return listed(names, limit)
    return Message("story.and", first=names[:-1], last=names[-1])


def cautions(messages: Sequence[Message]) -> list[Block]:
    return [Paragraph(message, "caution") for message in messages]


def with_interval(finding: Finding) -> Message:
    """A rule's sentence, with its rate and the range that the rate may really lie in."""
    low, high = finding.rule.interval
    return Message(
        "story.rule_interval",
        sentence=finding.sentence,
        rate=percent(finding.rule.confidence),
        low=f"{low:.0%}",
        high=f"{high:.0%}",
    )


def tested(quality: Quality) -> Message:
    """What cross-validation found, in one sentence."""
    if quality.precision is None:
        return Message("story.tested_silent", auc=percent(quality.auc))
    return Message(
        "story.tested", recall=percent(quality.recall), precision=percent(quality.precision)
    )


def failing(outcome: Outcome) -> Message:
    """What counts as failing."""
    # It is slow to import, and `groups` seldom needs it.
    from reducta.school.wording import failing_values

    name, values = outcome.name, failing_values(outcome)
    if outcome.pass_mark is None:
        return Message("story.failing_values", outcome=name, values=values)
    mark = number(outcome.pass_mark)
    if outcome.fail:
        return Message("story.failing_mark_or", outcome=name, mark=mark, values=values)
    return Message("story.failing_mark", outcome=name, mark=mark)


def left_out(heading: Message, skipped: Sequence[Skipped], limit: int | None) -> list[Block]:
    """Columns or students that were not used, gathered under their reasons."""
    if not skipped:
        return []
    names: dict[str, list[str]] = {}
    reasons: dict[str, Message] = {}
    for each in skipped:
        key = repr(each.why)  # a message's values may be lists, which do not hash
        names.setdefault(key, []).append(each.name)
        reasons[key] = each.why
    items = [
        Message("story.because", what=listed(labels(names[key]), limit), why=why)
        for key, why in reasons.items()
    ]
    return [Paragraph(heading), Bullets(items[:limit]), *rest(len(items), limit)]


def guesses(
    notes: Sequence[Message], skipped: Sequence[Skipped], first: Sequence[Message] = ()
) -> list[Block]:
    """In a few lines, what was chosen unasked and could change the answer."""
    items = [*first, *filter(_is_guess, notes)]
    if names := [each.name for each in skipped if _is_guess(each.why)]:
        items.append(Message("story.columns_left_out", names=listed(names, FEW)))
    return [Bullets(items)] if items else []


def _is_guess(note: Message) -> bool:
    usual = note.key == "reading.assumed_maximum" and note.values["maximum"] == 100
    return not usual and note.key not in _ROUTINE


def skipped_columns(skipped: Sequence[Skipped], limit: int | None) -> list[Block]:
    """Every reason is given, as a column left out unseen could hide a misreading."""
    return left_out(
        Message("story.skipped_columns"), skipped, None if len(skipped) < 200 else limit
    )
