"""This term's students, most urgent first, with their advice in words."""

import polars as pl

from reducta.messages import Language, Message
from reducta.school.findings import Forecast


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
