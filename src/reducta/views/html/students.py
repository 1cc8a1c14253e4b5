"""A ranking as compact data, from which the browser draws only the rows in view."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from reducta.messages import Language
from reducta.school.gradebook import MISSED, Column
from reducta.views.document import Ranking
from reducta.views.ranking import ranked
from reducta.views.words import percent


@dataclass(frozen=True)
class Listing:
    rows: pl.DataFrame  # those of `ranked`
    named: bool
    data: dict[str, Any]  # for ranking.js


def listing(ranking: Ranking, lang: Language) -> Listing:
    forecast = ranking.forecast
    rows = ranked(forecast, lang, ranking.limit)
    advice = rows.unique("advice", maintain_order=True).select("advice", "reason", "revisit")
    data = {
        **rows.select("rank", "id", "name", "at_risk", "advice").to_dict(as_series=False),
        "risk": [percent(risk) for risk in rows["risk"]],
        "average": rows["average"].fill_nan(None).round(1).to_list(),
        "marks": _marks(forecast.marks, forecast.columns).gather(rows["row"]).to_list()
        if forecast.columns
        else [],
        "columns": [_column(column) for column in forecast.columns],
        "rules": [finding.sentence.text(lang) for finding in forecast.rules],
        "advices": {
            place: {"reason": reason, "revisit": revisit, "rules": forecast.advice[place].rules}
            for place, reason, revisit in advice.iter_rows()
        },
    }
    return Listing(rows, rows["name"].null_count() < rows.height, data)


def _column(column: Column) -> dict[str, object]:
    marked = column.kind == "mark"
    return {
        "name": column.name,
        "maximum": column.maximum if marked else None,
        "pass": column.pass_mark if marked else None,
        "labels": column.labels,
    }


def _marks(marks: pl.DataFrame, columns: tuple[Column, ...]) -> pl.Series:
    """A student's marks in one string, such as "80 m ? 7.5": m is missed and ? is unknown."""

    def cell(mark: pl.Expr) -> pl.Expr:
        points = mark.round(4).cast(pl.String).str.strip_suffix(".0")
        known = pl.when(mark == MISSED).then(pl.lit("m")).when(mark.is_not_nan()).then(points)
        return known.otherwise(pl.lit("?"))

    cells = (cell(pl.nth(place)) for place in range(len(columns)))
    return marks.select(pl.concat_str(cells, separator=" ")).to_series()
