"""What one log, register or completion report says, before it is matched to a class."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import polars as pl

from reducta.files.words import squeeze, words

WORDS = "school/reading/activity/words"

Kind = Literal["log", "register", "completion"]
# What a day's number counts from: 1 January 1970, the same for dates in a made-up year, or the
# start of term. Lessons without dates are taken to be a week apart.
Clock = Literal["date", "yearless", "term", "lesson"]


@dataclass(frozen=True, eq=False)
class Records:
    """Counts by person and day."""

    source: str  # the file's name
    kind: Kind
    people: pl.DataFrame  # a row for each, with the columns that may say who it is, as text
    counts: pl.DataFrame  # person (a row of `people`), day, and events or else lessons and absences
    clock: Clock

    def split(self, columns: Sequence[str]) -> dict[tuple[str | None, ...], "Records"]:
        """The records for each value of some of the people's columns, such as a course."""
        # A column of the file may have any name but one with a null character.
        people = self.people.with_row_index("\0row").partition_by(columns, as_dict=True)
        places = pl.concat(
            part.select(old="\0row", new=pl.int_range(pl.len(), dtype=pl.get_index_type()), part=at)
            for at, part in enumerate(people.values())
        ).sort("old")[self.counts["person"]]
        counts = self.counts.with_columns(places["part"], person=places["new"])
        parts = counts.partition_by("part", as_dict=True, include_key=False)
        return {
            key: replace(self, people=part.drop("\0row", *columns), counts=parts[at,])
            for at, (key, part) in enumerate(people.items())
            if (at,) in parts
        }


def header_place(header: str, kind: str) -> int | None:
    """Where a whole header stands in a list of words.toml, if it does."""
    return words(f"headers.{kind}", WORDS, squeeze).get(squeeze(header))
