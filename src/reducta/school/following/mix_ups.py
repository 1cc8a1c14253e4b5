"""Notice what is amiss in a week's sheet: another class, an earlier week, or marking half done."""

from datetime import date

import polars as pl

from reducta.errors import Question, ReductaError
from reducta.messages import Message
from reducta.school.following.identity import MARK, is_same_class, named_alike
from reducta.school.following.lists import KeptList
from reducta.school.following.store import Store
from reducta.school.gradebook import MISSED


def require_same_class(store: Store, new: KeptList) -> None:
    nearest = store.read(min(store.dates, key=lambda day: abs(day - new.as_of)))
    kept, students = nearest.students, named_alike(nearest.students, new.students)
    if 2 * students.height < kept.height or not is_same_class(kept, students):
        message = Message("follow.other_class", date=nearest.as_of)
        raise ReductaError(message, "roster", ("new", "same"))


def require_latest_log(store: Store, new: KeptList) -> None:
    """For a list that is dated by its log. With an old log, later marks would replace a week."""
    if new.as_of in store.dates:
        kept = store.read(new.as_of)
        if (kept.facts.made or date.max) < date.today() and (names := _only_in(new, kept)):
            raise ReductaError(Message("follow.older_log", names=names, date=new.as_of), "as_of")


def require_marking_ended(store: Store, new: KeptList) -> None:
    """Ask before listing students for gaps that the last list took for papers still to be marked.

    Near the end of marking, those left are as few as missed work leaves, and no sheet can tell.
    """
    if not new.assessments or (day := _last_day(store, new)) is None:
        return
    kept, name = store.read(day), new.assessments[-1]
    mark = pl.col(MARK + name)
    if name not in kept.assessments or kept.students.filter(mark.is_finite()).is_empty():
        return
    waiting = kept.students.filter(mark.is_nan(), "enrolled")
    gap = MISSED if (new.students[MARK + name] == MISSED).any() else 0
    if count := new.students.filter("at_risk", mark == gap).join(waiting, "key", "semi").height:
        message = Message("follow.marking_ended", name=name, date=day, count=count)
        raise ReductaError.asking([Question("blanks", message, ("missed", "unmarked"), "missed")])


def older_sheet(store: Store, new: KeptList) -> tuple[Message, ...]:
    """A caution if it has only some of the last list's assessments, as an earlier export would."""
    if (day := _last_day(store, new)) is None:
        return ()
    kept = store.read(day)
    lost = [] if _only_in(new, kept) else _only_in(kept, new)
    return (Message("follow.older_sheet", names=lost, date=day),) * bool(lost)


def _last_day(store: Store, new: KeptList) -> date | None:
    return max((it for it in store.dates if it <= new.as_of), default=None)


def _only_in(one: KeptList, other: KeptList) -> list[str]:
    return [name for name in one.assessments if name not in other.assessments]
