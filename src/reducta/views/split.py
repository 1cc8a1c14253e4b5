"""A list in parts, one for each section or tutor, none of which tells of another's students."""

import io
import zipfile
from dataclasses import replace
from typing import Literal

import polars as pl

from reducta.errors import LimitError, ReductaError
from reducta.files.names import file_names
from reducta.messages import Language, Message, SettingName
from reducta.school.caseload.findings import Caseload
from reducta.school.findings import Followed, Forecast
from reducta.views.export import export

MOST_PARTS = 1_000  # see docs/limits.md

By = Literal["section", "tutor"]


def split(forecast: Forecast, by: By, ending: str, lang: Language) -> dict[str, Forecast]:
    """Each part by a file name that is safe on any system. Ranks stay those of the whole class."""
    if by not in forecast.students:
        raise ReductaError(Message("follow.cannot_split", setting=SettingName(by)), by)
    labels = forecast.students[by].fill_null(Message("follow.unassigned").text(lang))
    parts = labels.to_frame().with_row_index("row").group_by(by).agg("row").sort(by)
    if parts.height > MOST_PARTS:
        raise LimitError(Message("follow.too_many_parts", count=parts.height, limit=MOST_PARTS))
    names = file_names(parts[by].to_list())
    return {
        names[label].removesuffix(".json") + ending: _part(forecast, label, rows)
        for label, rows in zip(*parts, strict=True)
    }


def split_zip(forecast: Forecast, by: By, ending: str, lang: Language) -> bytes:
    """The parts as files in one archive."""
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, part in split(forecast, by, ending, lang).items():
            archive.writestr(name, export(part, ending, lang))
    return stream.getvalue()


def _part(forecast: Forecast, label: str, rows: pl.Series) -> Forecast:
    if isinstance(forecast, Caseload):
        forecast = replace(forecast, courses=forecast.courses_of(rows), errors={})
    return replace(
        forecast,
        students=forecast.students[rows],
        marks=forecast.marks[rows] if forecast.marks.width else forecast.marks,
        marking=(Message("follow.part", part=label, total=forecast.students["rank"].count()),),
        notes=(),
        skipped=(),
        followed=forecast.followed and _followed(forecast.followed, rows),
    )


def _followed(followed: Followed, rows: pl.Series) -> Followed:
    places = {row: place for place, row in enumerate(rows)}
    weeks = followed.weeks.filter(pl.col("row").is_in(list(places)))
    return replace(
        followed,
        weeks=weeks.with_columns(
            pl.col("row").replace_strict(places, return_dtype=pl.get_index_type())
        ),
        notes={places[row]: notes for row, notes in followed.notes.items() if row in places},
        gone=followed.gone[:0],
    )
