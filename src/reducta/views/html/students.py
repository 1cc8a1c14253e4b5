"""A ranking as compact data, from which the browser draws only the rows in view."""

from typing import Any

import polars as pl

from reducta.messages import Language
from reducta.school.findings import Followed, Forecast
from reducta.school.gradebook import MISSED
from reducta.views.document import Ranking
from reducta.views.drafts import addressee, has_drafts, letters, recipient
from reducta.views.ranking import further, note_line, ranked
from reducta.views.words import percent


def listing(ranking: Ranking, lang: Language) -> dict[str, Any]:
    """The `rows` of `ranked`, whether they are `named`, and the `data` for ranking.js."""
    forecast = ranking.forecast
    rows = ranked(forecast, lang, ranking.limit)
    matched = {place: forecast.advice[place].rules for place in rows["advice"].unique()}
    rules = {place: forecast.rules[place] for place in set().union(*matched.values())}
    data = {
        **rows.select("rank", "id", "name", "at_risk", "advice").to_dict(as_series=False),
        "risk": ["" if risk is None else percent(risk) for risk in rows["risk"]],
        "average": rows["average"].fill_nan(None).round(1, mode="half_away_from_zero").to_list(),
        "reason": _shared(rows["reason"]),
        "main": _shared(rows["main"]),
        "revisit": _shared(rows["revisit"]),
        "matched": matched,
        "rules": {place: finding.sentence.text(lang) for place, finding in rules.items()},
        "marks": _marks(forecast, rows["row"]),
        "columns": [
            {"name": column.name, "maximum": column.maximum, "pass": column.pass_mark}
            for column in forecast.columns
            if column.kind == "mark"
        ],
    }
    data |= {cells.name: _shared(cells.fill_null("")) for cells in further(rows, lang).values()}
    if has_drafts(forecast.students):
        data |= _drafts(rows, lang)
    if forecast.followed:
        data |= _history(forecast.followed, rows["row"], lang)
    return {"rows": rows, "named": rows["name"].null_count() < rows.height, "data": data}


def _drafts(rows: pl.DataFrame, lang: Language) -> dict[str, Any]:
    """For the listed students: the letter, and by position, the name in it and the address."""
    listed = rows.with_row_index("place").filter("at_risk")
    emails = listed["email"] if "email" in listed else [None] * listed.height
    people = zip(listed["place"], listed["name"], emails, strict=True)
    return {
        "letter": _shared(pl.Series(letters(rows, lang), dtype=pl.String).fill_null("")),
        "to": {place: (addressee(name), recipient(email)) for place, name, email in people},
    }


def _history(followed: Followed, rows: pl.Series, lang: Language) -> dict[str, Any]:
    """A student's weeks in one string, such as "0,12,61.5,3 1,9,,0": date, rank, average, days."""
    dates = [day for day in followed.dates if day <= followed.as_of]
    figures = (
        pl.col("as_of").replace_strict(dates, list(range(len(dates)))),
        "rank",
        pl.col("average").round(1),
        "active",
    )
    cells = followed.weeks.select("row", *figures).with_columns(
        pl.exclude("row").cast(str).fill_null("")
    )
    week = pl.concat_str(pl.exclude("row"), separator=",").str.join(" ")
    weeks = (
        rows.to_frame()
        .cast(pl.get_index_type())
        .join(cells.group_by("row").agg(weeks=week), "row", "left", maintain_order="left")
    )
    return {
        "ranked": followed.weeks["rank"].max(),
        "dates": list(map(str, dates)),
        "weeks": weeks["weeks"].to_list(),
        "notes": {
            place: [note_line(note).text(lang) for note in followed.notes[row]]
            for place, row in enumerate(rows)
            if row in followed.notes
        },
    }


def _shared(texts: pl.Series) -> dict[str, list[Any]]:
    """Each text once, and for each student which is theirs."""
    return {"texts": texts.unique().sort().to_list(), "of": (texts.rank("dense") - 1).to_list()}


def _marks(forecast: Forecast, rows: pl.Series) -> list[str]:
    """A student's marks in one string, such as "80 m ? 7.5": m is missed and ? is unknown."""

    def cell(mark: pl.Expr) -> pl.Expr:
        points = mark.round(4).cast(pl.String).str.strip_suffix(".0")
        known = pl.when(mark == MISSED).then(pl.lit("m")).when(mark.is_not_nan()).then(points)
        return known.otherwise(pl.lit("?"))

    if not forecast.marks.width:
        return []
    cells = (cell(pl.nth(place)) for place in range(forecast.marks.width))
    return forecast.marks[rows].select(pl.concat_str(cells, separator=" ")).to_series().to_list()
