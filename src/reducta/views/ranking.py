"""This term's students, most urgent first, with their advice in words."""

from collections.abc import Iterator
from functools import cache

import polars as pl

from reducta.frames import list_column
from reducta.messages import Language, Message, once_each
from reducta.school.findings import Forecast, Note
from reducta.views.document import Table
from reducta.views.words import percent

CHANGES = {
    "new": Message("follow.new"),
    "rising": Message("follow.rising"),
    "falling": Message("follow.falling"),
    "cleared": Message("follow.cleared"),
}
STATUSES = {
    "contacted": Message("follow.contacted"),
    "resolved": Message("follow.resolved"),
    "dismissed": Message("follow.dismissed"),
}
_FURTHER = {
    "change": Message("follow.change"),
    "status": Message("follow.status"),
    "email": Message("follow.email"),
    "section": Message("follow.section"),
    "tutor": Message("follow.tutor"),
}

_BATCH = 50_000  # students


def ranked(forecast: Forecast, lang: Language, limit: int | None = None) -> pl.DataFrame:
    """The columns of `forecast.students`, plus `row` (the place in the file) and the advice:
    `reason`, `main` and `revisit` as text, and `topics` and `rules` as lists.

    With no limit, those who are listed apart follow at the end.
    """
    return pl.concat(ranked_batches(forecast, lang, limit))


def ranked_batches(
    forecast: Forecast, lang: Language, limit: int | None = None
) -> Iterator[pl.DataFrame]:
    """`ranked` a part at a time, as the words for a whole platform's students may not fit."""
    students = forecast.students
    order = students["rank"].arg_sort(nulls_last=True).to_numpy()[:limit]
    # Each piece of advice is worded once, however many students share it.
    needed = students["advice"].gather(order).unique()
    advice = [forecast.advice[position] for position in needed]
    text = once_each(lang)
    listed = cache(lambda topics: Message("story.list", items=topics).text(lang))
    words = pl.DataFrame(
        {
            "reason": [text(each.reason) for each in advice],
            "main": [text(each.main) for each in advice],
            "revisit": [listed(each.revisit) for each in advice],
            "topics": list_column((each.revisit for each in advice), str),
            "rules": list_column((each.rules for each in advice), int),
        },
        schema_overrides=dict.fromkeys(["reason", "main", "revisit"], pl.String),
    ).with_columns(needed)
    for start in range(0, len(order), _BATCH):
        rows = pl.Series("row", order[start : start + _BATCH])
        yield students[rows].with_columns(rows).join(words, "advice", "left", maintain_order="left")


def ranking_table(forecast: Forecast, lang: Language, limit: int | None) -> Table:
    """The list in few columns, for a narrow view."""
    students = ranked(forecast, lang, limit)
    yes = Message("story.yes").text(lang)
    risks = {risk: percent(risk) for risk in students["risk"].drop_nulls().unique()}

    @cache
    def advice(reason: str, revisit: str) -> str:
        both = Message("story.reason_revisit", reason=reason, revisit=revisit)
        return both.text(lang) if revisit else reason

    columns = {
        Message("story.rank"): students["rank"].cast(pl.String).to_list(),
        Message("story.id"): students["id"].to_list(),
        Message("story.name"): students["name"].fill_null("").to_list(),
        Message("story.risk_head"): [risks.get(risk, "") for risk in students["risk"]],
        Message("story.at_risk_head"): [yes if flag else "" for flag in students["at_risk"]],
        Message("story.average"): ["" if it is None else f"{it:.1f}" for it in students["average"]],
        **{
            header: cells.fill_null("").to_list()
            for header, cells in further(students, lang).items()
            if cells.count() and cells.name != "email"
        },
        Message("story.reason"): list(map(advice, students["reason"], students["revisit"])),
    }
    if not has_names(students):
        del columns[Message("story.name")]
    numeric = [Message("story.rank"), Message("story.risk_head"), Message("story.average")]
    if forecast.outcome is None:
        del columns[Message("story.risk_head")]
    if not forecast.marks.width and forecast.activity:
        del columns[Message("story.average")]
    rows = list(zip(*columns.values(), strict=True))
    places = tuple(at for at, header in enumerate(columns) if header in numeric)
    return Table(list(columns), rows, numeric=places)


def further(students: pl.DataFrame, lang: Language) -> dict[Message, pl.Series]:
    """Those of change, status, email, section and tutor that a list has, in words, by header."""
    words = {key: word.text(lang) for key, word in (CHANGES | STATUSES).items()}
    return {
        header: students[name].replace_strict(words, default=None, return_dtype=pl.String)
        if name in ("change", "status")
        else students[name]
        for name, header in _FURTHER.items()
        if name in students
    }


def note_line(note: Note) -> Message:
    said: Message | str = note.text
    if note.status:
        status = STATUSES[note.status]
        said = Message("follow.status_text", status=status, text=said) if said else status
    return Message("follow.note", date=note.written, text=said)


def has_names(students: pl.DataFrame) -> bool:
    """Whether the names tell more than the ids do."""
    return bool((students["name"].cast(pl.String) != students["id"]).any())
