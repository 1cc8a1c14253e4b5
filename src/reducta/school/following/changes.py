"""What changed since the list before, and who is off the list at the teacher's word.

None of this is stored, so it stays right when a list is replaced, deleted or entered late.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING

import polars as pl

from reducta.school.findings import Followed, Forecast, Note

if TYPE_CHECKING:  # it needs Pydantic, which is slow to import
    from reducta.school.following.store import Store

# What counts as rising or falling.
_RISK_STEP = 0.1
_RANK_STEP = 0.1  # of the students who are in both lists, where there are no risks
_FEWEST_PLACES = 2
_NEW_SIGN_RISK = 0.2  # a rise since a note that is a new sign in itself

FOLLOWED = ["key", "id", "name", "rank", "risk", "at_risk", "average", "active", "signs"]

Lists = Mapping[date, pl.DataFrame]


def read_lists(store: "Store", until: date = date.max, *more: str) -> dict[date, pl.DataFrame]:
    """The students of each list so far, without their marks and reasons."""
    return {it: store.read(it, [*FOLLOWED, *more]).students for it in store.dates if it <= until}


def followed(forecast: Forecast, as_of: date, store: "Store") -> Forecast:
    """A list that is kept under this date, with each student's change, status and history."""
    lists, notes = read_lists(store, as_of), store.notes()
    now, since = noted(lists, notes, as_of), max((it for it in lists if it < as_of), default=None)
    before = noted(lists, notes, since) if since else now[:0]
    rows = now.select("key").with_row_index("row")
    ranked = now.filter(pl.col("rank").is_not_null())
    weeks = [
        rows.join(students, "key").select("row", "rank", "risk", "average", "active", as_of=day)
        for day, students in lists.items()
    ]
    return replace(
        forecast,
        students=forecast.students.with_columns(
            now["at_risk"], _changes(before, now), now["status"]
        ),
        followed=Followed(
            as_of=as_of,
            since=since,
            dates=tuple(store.dates),
            weeks=pl.concat(weeks),
            notes={row: notes[key] for row, key in rows.iter_rows() if key in notes},
            gone=before.filter("at_risk")
            .drop_nulls("key")
            .join(ranked, "key", "anti")
            .select("id", "name"),
        ),
    )


def noted(
    lists: Lists, notes: Mapping[str, Sequence[Note]], day: date, *, as_given: bool = False
) -> pl.DataFrame:
    """A list with a `status` for each student, and those who are dismissed off it.

    `as_given` leaves out the notes that were made on seeing this very list.
    """
    standing = {
        key: note
        for key, theirs in notes.items()
        for note in theirs
        if note.status and (note.as_of < day if as_given else note.as_of <= day)
    }
    lapsed = set(_with_new_signs(lists, standing, day))
    statuses = {key: note.status for key, note in standing.items() if key not in lapsed}
    status = pl.col("key").replace_strict(statuses, default=None, return_dtype=pl.String)
    return lists[day].with_columns(
        status=status, at_risk=pl.col("at_risk") & status.ne_missing("dismissed")
    )


def _with_new_signs(lists: Lists, standing: Mapping[str, Note], until: date) -> Iterator[str]:
    """Those who were resolved or dismissed, and were since listed with a sign that was not seen."""
    closed = [key for key, note in standing.items() if note.status != "contacted"]
    for day, students in lists.items() if closed else ():
        listed = students.filter("at_risk", pl.col("key").is_in(closed))
        for key, risk, signs in listed.select("key", "risk", "signs").iter_rows():
            note = standing[key]
            rise = 0 if risk is None or note.risk is None else risk - note.risk
            if note.as_of <= day <= until and (
                set(signs) - {*note.signs} or rise >= _NEW_SIGN_RISK
            ):
                yield key


def _changes(before: pl.DataFrame, now: pl.DataFrame) -> pl.Series:
    both = now.join(before, "key", "left", suffix="_before", maintain_order="left")
    listed, was_listed = pl.col("at_risk"), pl.col("at_risk_before").fill_null(False)
    # Ranks among those who are in both lists, so that joiners and leavers move nobody.
    shared = pl.col("rank").is_not_null() & pl.col("rank_before").is_not_null()
    first, second = (pl.when(shared).then(it).rank().cast(int) for it in ("rank_before", "rank"))
    places = (first - second) / pl.max_horizontal(_RANK_STEP * shared.sum(), _FEWEST_PLACES)
    new_sign = pl.col("signs").list.set_difference("signs_before").list.len() > 0
    lost_sign = pl.col("signs_before").list.set_difference("signs").list.len() > 0
    # Classmates who pass their resits move a student up the list, though nothing got worse.
    drop = pl.col("average_before") - pl.col("average")
    own = pl.when(places > 0).then(new_sign | (drop > 0)).otherwise(lost_sign | (drop < 0))
    places *= own.fill_null(True) | pl.col("active").is_not_null()
    steps = ((pl.col("risk") - pl.col("risk_before")) / _RISK_STEP).fill_null(places)
    change = (
        pl.when(listed & ~was_listed)
        .then(pl.lit("new"))
        .when(pl.col("rank").is_null() | pl.col("status").eq_missing("dismissed"))
        .then(pl.lit("same"))
        .when(was_listed & ~listed)
        .then(pl.lit("cleared"))
        # At the top of a list there is no place left to rise to.
        .when((steps >= 1) | (listed & new_sign & (steps >= 0) & pl.col("risk").is_null()))
        .then(pl.lit("rising"))
        .when(steps <= -1)
        .then(pl.lit("falling"))
        .otherwise(pl.lit("same"))
    )
    return both.select(change=change).to_series()
