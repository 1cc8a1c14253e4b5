"""The way in to a course's kept lists: reopen them, note, delete and review."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, get_args

import polars as pl

from reducta.errors import LimitError, ReductaError, require_choice
from reducta.files.formats import COURSE, ending, pair_of
from reducta.files.saving import writing
from reducta.files.source import Source
from reducta.messages import Message
from reducta.school.findings import Forecast, Note
from reducta.school.following.changes import FOLLOWED, followed, read_lists
from reducta.school.following.identity import student_keys
from reducta.school.following.results import best_class, read_results
from reducta.school.following.review import Review, review_lists
from reducta.school.following.store import ListSummary, Store, course_path, latest_class
from reducta.school.gradebook import Outcome
from reducta.school.learning import learn
from reducta.school.model import Model
from reducta.school.reading.people import name_key
from reducta.school.remembered import with_answers
from reducta.school.saved import amend, load
from reducta.school.sharing import WITHHELD
from reducta.settings import Status, settings_of, takes

LONGEST_NOTE = 2_000  # characters; see docs/limits.md


@dataclass(frozen=True, eq=False)
class History:
    """One student over the term."""

    id: str
    name: str | None
    weeks: pl.DataFrame  # a row for each list: as_of, rank, risk, at_risk, average, active, signs
    notes: tuple[Note, ...]


class KeptCourse:
    """The lists that `watch` and `Model.predict` kept in a course file, given as their `course`.

    Each call is one transaction on the file, and is about the latest class unless it says more.

    >>> import reducta
    >>> week = reducta.watch_list("examples/this-term.csv", course="art.reducta", top=3)
    >>> course, first = KeptCourse("art.reducta"), week.students.sort("rank")["id"][0]
    >>> course.note(first, "dismissed", "Sat it late").status
    'dismissed'
    >>> course.forecast().students["at_risk"].sum()
    2
    """

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = course_path(path)

    def summary(self) -> list[ListSummary]:
        """Each list's date and counts, the oldest first."""
        with latest_class(self.path) as store:
            return store.summary()

    def answers(self) -> dict[str, Any]:
        """The settings that next week's sheet will be read with."""
        with latest_class(self.path) as store:
            return store.answers()

    def has_terms(self) -> bool:
        """Whether it has a finished term, so that `load` gives its model."""
        with latest_class(self.path) as store:
            return bool(store.file.version() and store.file.has_terms())

    def to_bytes(self) -> bytes:
        """The whole file."""
        with latest_class(self.path) as store:
            return store.file.db.serialize()

    def forecast(self, as_of: date | str | None = None) -> Forecast:
        """The list of a date, or the latest, with the notes made since. It has no rules."""
        with latest_class(self.path) as store:
            day = _list_date(store, as_of)
            return followed(store.read(day).forecast(), day, store)

    def history(self, student: str) -> History:
        """The weeks and the notes of the student with this id."""
        with latest_class(self.path) as store:
            rows = pl.concat(list(_rows_of(store, student))[::-1])
            id, name, key = rows.select("id", "name", "key").row(-1)
            weeks = rows.select("as_of", pl.exclude("as_of", "id", "name", "key"))
            return History(id, name, weeks, tuple(store.notes().get(key, ())))

    def note(self, student: str, status: Status | None = None, text: str = "") -> Note:
        """Note a status, some text or both. The dismissed are off the list until a new sign."""
        if status is not None:
            require_choice("status", status, get_args(Status))
        text = " ".join(_typed(text).split())
        if not (status or text):
            raise ReductaError(Message("follow.empty_note"))
        if len(text) > LONGEST_NOTE:
            raise LimitError(Message("follow.long_note", limit=LONGEST_NOTE))
        with latest_class(self.path, to_write=True) as store:
            key, risk, signs = next(_rows_of(store, student))["key", "risk", "signs"].row(-1)
            note = Note(date.today(), store.dates[-1], status, text, risk, tuple(signs))
            store.add_note(key, note)
        return note

    def forget_student(self, student: str) -> None:
        """Delete a student from every class's lists and notes, and from the terms' samples."""
        with latest_class(self.path, to_write=True) as latest:
            ids, names = set[str](), set[str]()
            for store in latest.classes():
                lists = [store.read(day) for day in store.dates]
                found = [
                    (it, row) for it in lists if (row := _matching(it.students, student)).height
                ]
                theirs = {name for _, row in found for name in name_key(row["name"]) if name}
                if names and theirs and not names & theirs:
                    continue  # an earlier class had someone else under this id
                names |= theirs
                for kept, row in found:
                    id, key = row.select("id", "key").row(0)
                    store.write(replace(kept, students=kept.students.filter(pl.col("id") != id)))
                    store.drop_notes(key)
                    ids.add(id)
                for emptied in (it.as_of for it in store.summary() if not it.student_count):
                    Store(store.file, store.number).drop_list(emptied)
            if not latest.file.forget(pl.Series([*ids, _typed(student)])) and not ids:
                raise _unknown(latest, student)
            latest.file.compact()

    def forget_list(self, as_of: date | str) -> None:
        """Delete the list of a date: the latest class's, or else that of an earlier class."""
        with latest_class(self.path, to_write=True) as latest:
            having = (it for it in latest.classes() if str(as_of) in map(str, it.dates))
            store = next(having, latest)
            store.drop_list(_list_date(store, as_of))
            store.file.compact()

    def delete(self) -> None:
        """Overwrite and delete the course file. The model beside it holds no student, and stays."""
        with latest_class(self.path, to_write=True) as store:
            store.file.clear()
        with writing(self.path):
            self.path.resolve().unlink()
            self.path.unlink(missing_ok=True)  # a link to it

    @takes("review")
    def review(
        self, source: Source, *, by: str | None, ended: str | None, **reading: Any
    ) -> Review:
        """Compare the kept lists with how the class ended.

        Parameters
        ----------
        source
            The class's gradebook, with the outcomes: a file or a frame.

        Returns
        -------
        Review
            For each list and for the term, who was caught, missed and wrongly warned.

        Examples
        --------
        >>> import reducta
        >>> _ = reducta.watch("examples/webct.csv", until="Quiz3", course="past.reducta")
        >>> tally = KeptCourse("past.reducta").review("examples/webct.csv").tally
        >>> tally.caught + tally.missed
        16
        """
        with latest_class(self.path) as latest:
            last, course = _list_date(latest, None), latest.file.read()
            outcome = course.outcome if course else latest.read(last, ["key"]).facts.outcome
            results, notes = with_answers(
                "review",
                {**(course.answers if course else {}), **latest.answers()},
                reading,
                lambda **options: read_results(source, options, outcome, by),
                standing=_READ_ALIKE,
            )
            store = best_class(latest, results)
            lists, noted = read_lists(store, date.max, "enrolled"), store.notes()
        end = _iso(ended, "ended") if ended else max(lists)
        if end < max(lists):
            raise ReductaError(Message("follow.ended_early", date=max(lists)), "ended")
        known = results.students.drop_nulls("failed").select("key", "failed", "group")
        return review_lists(lists, noted, known, results.outcome, end, by, results.notes + notes)

    def add_term(self, source: Source, *, force: bool = False, **reading: Any) -> Model:
        """Add the finished class as `Model.update` would, or learn a first model, and save it.

        A colleague's model has no classes to add to. With `force`, the first model replaces it.
        """
        model, course = self.pair

        def run(command: str, job: Any, failing: dict[str, Any]) -> Model:
            taken = {name for name, each in settings_of(command).items() if each.keyword}
            given = {name: it for name, it in reading.items() if name in taken}
            standing = [*_READ_ALIKE, *failing, *["start"] * bool(given.get("join"))]
            made: Model = with_answers(command, self.answers() | failing, given, job, standing)[0]
            return made

        def update(**settings: Any) -> Model:
            try:
                return amend(course, lambda known: known.update(source, **settings))
            except ReductaError as error:
                if error.setting != "replace":  # which a review does not take
                    raise
                lines = [*error.message.lines, Message("review.add_apart")]
                raise ReductaError(Message("common.lines", lines=lines)) from error

        has_terms = course.exists() and KeptCourse(course).has_terms()
        if has_terms or (model.exists() and load(model).terms):
            return run("update", update, {})
        if model.exists() and not force:
            raise ReductaError(Message("review.model_alone", path=model))
        outcome = self.forecast().outcome if self.summary() else None
        learned = run("rules", partial(learn, source), _as_settings(outcome))
        learned.save(course, force=force)
        return learned

    @property
    def pair(self) -> tuple[Path, Path]:
        """The model file and the course file that `add_term` writes."""
        return pair_of(self.path if ending(self.path) == COURSE else f"{self.path}{COURSE}")


# The answers about a weekly sheet that hold for the finished one too.
_READ_ALIKE = (
    "id",
    "name",
    "assessment",
    "mark",
    "attempts",
    "means",
    "out_of",
    "pass_mark",
    "match",
)


def _as_settings(outcome: Outcome | None) -> dict[str, Any]:
    """Those with which `rules` takes failing to mean what it did in the lists and their review."""
    if outcome is None:
        return {}
    if outcome.fail_from is not None:
        return {"outcome": outcome.name, "fail_from": outcome.fail_from}
    if outcome.pass_mark is not None:
        share = outcome.maximum and f"{100 * outcome.pass_mark / outcome.maximum:.10g}%"
        return {"outcome": outcome.name, "pass_mark": share or outcome.pass_mark}
    words = [it for it in outcome.fail if it != WITHHELD and not outcome.by_words]
    return {"outcome": outcome.name} | ({"fail": words} if words else {})


def _iso(value: date | str, setting: str | None = None) -> date:
    try:
        return date.fromisoformat(str(value).strip())
    except ValueError:
        raise ReductaError(Message("activity.not_iso", text=value), setting) from None


def _list_date(store: Store, as_of: date | str | None) -> date:
    if not store.dates:
        raise ReductaError(Message("follow.no_lists", course=store.file.name))
    if (day := store.dates[-1] if as_of is None else _iso(as_of)) not in store.dates:
        raise ReductaError(Message("follow.no_such_list", date=day, dates=store.dates))
    return day


def _typed(text: object) -> str:
    """A command's argument may hold bytes that are no text."""
    return str(text).strip().encode(errors="replace").decode()


def _matching(students: pl.DataFrame, student: str) -> pl.DataFrame:
    """The row with this id as it is typed, or else as ids compare."""
    id = _typed(student)
    exact = students.filter(id=id)
    return (
        exact
        if exact.height
        else students.filter(key=pl.lit(student_keys(pl.Series([id]))[0], pl.String))
    )


def _rows_of(store: Store, student: str) -> Iterator[pl.DataFrame]:
    """The student's row in each list that has one, the latest first."""
    _list_date(store, None)
    known = False
    for day in reversed(store.dates):
        row = _matching(store.read(day, FOLLOWED).students, student)
        if row["key"].has_nulls():
            raise ReductaError(Message("follow.some_by_row", count=1))
        if row.height:
            known = True
            yield row.with_columns(as_of=day)
    if not known:
        raise _unknown(store, student)


def _unknown(store: Store, student: str) -> ReductaError:
    return ReductaError(Message("follow.no_such_student", course=store.file.name, student=student))
