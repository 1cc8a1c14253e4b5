"""This term's students, most urgent first, with their advice in words."""

import polars as pl

from reducta.messages import Language, Message
from reducta.school.findings import Forecast
from reducta.views.document import Table
from reducta.views.words import percent


def ranked(forecast: Forecast, lang: Language, limit: int | None = None) -> pl.DataFrame:
    """The columns of `forecast.students`, plus `row` (the place in the file) and two of text:
    `reason` and `revisit`.
    """
    students = forecast.students.with_row_index("row").sort("rank", maintain_order=True)
    if limit is not None:
        students = students.head(limit)
    # Each piece of advice is worded once, however many students share it.
    needed = students["advice"].unique()
    advice = [forecast.advice[position] for position in needed]
    reasons = [each.reason.text(lang) for each in advice]
    revisits = [Message("story.list", items=each.revisit).text(lang) for each in advice]
    words = pl.DataFrame(
        {"advice": needed, "reason": reasons, "revisit": revisits},
        schema_overrides={"reason": pl.String, "revisit": pl.String},
    )
    return students.join(words, on="advice", how="left", maintain_order="left")


def ranking_table(forecast: Forecast, lang: Language, limit: int | None) -> Table:
    """The list in few columns, for a narrow view."""
    students = ranked(forecast, lang, limit)
    yes = Message("story.yes").text(lang)
    risks = {risk: percent(risk) for risk in students["risk"].unique()}
    advice = {
        (reason, revisit): Message("story.reason_revisit", reason=reason, revisit=revisit).text(
            lang
        )
        for reason, revisit in students.select("reason", "revisit").unique().rows()
        if revisit
    }
    columns = {
        Message("story.rank"): students["rank"].cast(pl.String).to_list(),
        Message("story.id"): students["id"].to_list(),
        Message("story.name"): students["name"].fill_null("").to_list(),
        Message("story.risk_head"): [risks[risk] for risk in students["risk"]],
        Message("story.at_risk_head"): [yes if flag else "" for flag in students["at_risk"]],
        Message("story.reason"): [
            advice.get(pair, pair[0]) for pair in students.select("reason", "revisit").rows()
        ],
    }
    if not has_names(students):
        del columns[Message("story.name")]
    rows = list(zip(*columns.values(), strict=True))
    return Table(list(columns), rows, numeric=(0, len(columns) - 3))


def has_names(students: pl.DataFrame) -> bool:
    """Whether the names tell more than the ids do."""
    return bool((students["name"].cast(pl.String) != students["id"]).any())
