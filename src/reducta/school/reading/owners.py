"""Which of many courses a joined file is of, when it has no column that says so."""

import re
from collections.abc import Sequence
from pathlib import PurePath

import polars as pl

from reducta.files.words import fold
from reducta.school.reading.people import People, pair_people

_NEARLY_ALL = 0.95  # of a file's students; the rest may have changed course
_FEWEST_OUTSIDE = 3  # students, of whom a file for the whole platform would hold some


def named_in(file: str, courses: Sequence[str]) -> str | None:
    """The one course that a file is named after, as a platform names its downloads.

    >>> [named_in(it, ["Art", "Art 2"]) for it in ("logs_ART2_0105.csv", "quarter.csv")]
    ['Art 2', None]

    A letter or a small number may be in any name, as where a browser saves a second download.

    >>> named_in("logs (1).csv", ["1", "2"])
    """

    def spaced(name: str) -> str:
        return f" {' '.join(re.findall('[a-z]+|[0-9]+|[^ -~]', fold(name)))} "

    telling = [it for it in courses if not re.fullmatch(r"[a-z]|\d\d?", fold(it))]
    found = [it for it in telling if spaced(it) in spaced(PurePath(file).stem)]
    found = [it for it in found if sum(spaced(it) in spaced(other) for other in found) == 1]
    return found[0] if len(found) == 1 else None


def other_courses(people: pl.DataFrame, enrolled: pl.DataFrame, courses: pl.Series) -> set[int]:
    """The courses that share some students with the one that a file's `people` are all in.

    Their other students would seem to have done nothing. `enrolled` says who each student is, in
    a row for each of their `courses`.
    """
    if not enrolled.width:
        return set()
    students = enrolled.unique(maintain_order=True)
    pairs = pair_people(People.of(students), People.of(people)).pairs
    numbered = students.with_row_index("\0student")
    rows = enrolled.join(numbered, students.columns, nulls_equal=True, maintain_order="left")
    rows = pl.DataFrame({"student": rows["\0student"], "course": courses}).unique()
    found = pl.col("student").is_in(pairs["student"].implode())
    held = rows.filter(found)["course"].value_counts()
    owners = held.filter(pl.col("count") >= _NEARLY_ALL * pairs["student"].n_unique())["course"]
    inside = rows.filter(pl.col("course").is_in(owners.implode()))["student"]
    outside = rows.filter(~pl.col("student").is_in(inside.implode()))
    counts = outside.group_by("course").agg(all=pl.len(), found=found.sum())
    apart = (pl.col("all") >= _FEWEST_OUTSIDE) & (2 * pl.col("found") < pl.col("all"))
    return set(counts.filter(apart)["course"]) if len(owners) else set()
