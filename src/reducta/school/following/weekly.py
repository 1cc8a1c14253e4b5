"""Make this week's list with the answers of the weeks before, and keep it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import date
from os import PathLike
from typing import Any

from reducta.errors import LimitError, ReductaError
from reducta.messages import Message, SettingName
from reducta.school.findings import Forecast
from reducta.school.following.changes import followed
from reducta.school.following.lists import KeptList
from reducta.school.following.mix_ups import (
    older_sheet,
    require_latest_log,
    require_marking_ended,
    require_same_class,
)
from reducta.school.following.store import Store, course_path, latest_class
from reducta.school.reading.activity.term import Period
from reducta.school.remembered import with_answers
from reducta.settings import SameClass, answers, settings_of

MOST_STUDENTS = 200_000  # in a kept list; see docs/limits.md

_ONE_OFF = ("as_of", "until", "shift", "blanks", "top", "level")
_ONLY_IF_ASKED = ("sheet", "encoding")
_OF_ONE_CLASS = ("start",)
_BY_COLUMN = ("out_of", "means", "chapter", "ignore", "use")  # each week may add to these


def kept_list(
    command: str,
    course: str | PathLike[str],
    roster: SameClass | None,
    given: Mapping[str, Any],
    run: Callable[..., Forecast],
) -> Forecast:
    """`run` takes the command's settings, of which some are `given`."""
    path, kept = course_path(course), {}
    if path.exists():
        with latest_class(path) as store:
            kept = store.answers()
    if "by" in kept and command != "caseload":
        if roster != "new":
            raise ReductaError(Message("caseload.kept_across", path=path), "roster", ("new",))
        kept = {}
    if roster == "new":
        kept = {name: it for name, it in kept.items() if name not in _OF_ONE_CLASS}
    chosen = {name: it for name, it in answers(command, given).items() if name not in _ONE_OFF}
    merged = _merged(kept, chosen)
    by_column = {
        name: it
        for name, it in merged.items()
        if name in _BY_COLUMN and name in settings_of(command)
    }

    def attempt(**settings: Any) -> Forecast:
        """What was said of a column that this sheet lacks is passed over, and the rest holds."""
        fitting = by_column
        while True:
            try:
                return run(**settings | fitting)
            except ReductaError as error:
                name, column = error.setting or "", error.message.values.get("name")
                lacking = error.message.key == "reading.no_such_column"
                if (
                    not lacking
                    or column not in fitting.get(name, ())
                    or column in chosen.get(name, ())
                ):
                    raise
                fitting = fitting | {name: _without(fitting[name], [column])}

    others = {name: it for name, it in kept.items() if name not in _BY_COLUMN}
    standing = [name for name in others if name not in _ONLY_IF_ASKED]
    forecast, notes = with_answers(command, others, given, attempt, standing)
    if earlier := [SettingName(it) for it in by_column if it in kept]:
        notes += (Message("course.as_before", settings=earlier),)
    _require_followable(forecast)
    new = KeptList.of(forecast, _date(forecast, given.get("as_of"), merged.get("start")))
    with latest_class(path, to_write=True, create=True) as store:
        if roster is None and store.dates:
            require_same_class(store, new)
        if roster == "new" or not store.number:
            store = Store(store.file, store.number + 1)
        if given.get("as_of") is None:
            require_latest_log(store, new)
        if given.get("blanks") is None:
            require_marking_ended(store, new)
        older = () if given.get("until") else older_sheet(store, new)
        key = "follow.replaced" if new.as_of in store.dates else "follow.kept"
        store.remember(merged)
        store.write(new.cautioning(older))
        forecast = followed(forecast, new.as_of, Store(store.file, store.number))
    unknown = new.students["key"].null_count()
    return replace(
        forecast,
        cautions=older
        + forecast.cautions
        + (Message("follow.some_by_row", count=unknown),) * (unknown > 0),
        marking=(*forecast.marking, Message(key, date=new.as_of)),
        notes=forecast.notes + notes,
    )


def _merged(kept: Mapping[str, Any], chosen: Mapping[str, Any]) -> dict[str, Any]:
    merged = {**kept, **chosen}
    for name in kept.keys() & _BY_COLUMN:
        opposite = chosen.get({"use": "ignore", "ignore": "use"}.get(name, ""), ())
        earlier = _without(kept[name], [*chosen.get(name, ()), *opposite])
        mapping = isinstance(earlier, dict)
        merged[name] = (
            earlier | chosen.get(name, {}) if mapping else [*earlier, *chosen.get(name, ())]
        )
    return merged


def _without(answer: Any, columns: list[Any]) -> Any:
    rest = [column for column in answer if column not in columns]
    return {column: answer[column] for column in rest} if isinstance(answer, dict) else rest


def _require_followable(forecast: Forecast) -> None:
    if forecast.numbered:
        raise ReductaError(Message("follow.by_row"), "id")
    if (count := forecast.students.height) > MOST_STUDENTS:
        raise LimitError(Message("follow.too_many", count=count, limit=MOST_STUDENTS))


def _date(forecast: Forecast, as_of: date | int | str | None, start: str | None) -> date:
    """The date asked for, else the last in the logs and registers, else today."""
    period, activity = Period.parse(start, as_of), forecast.activity
    if isinstance(period.as_of, date):
        return period.as_of
    if activity and (day := activity.date_of(activity.day)):
        return day
    if period.as_of is None:
        return date.today()
    if period.start is None:
        raise ReductaError(Message("follow.needs_start"), "start")
    return date.fromordinal(period.start.toordinal() + period.as_of)
