"""Who needs help in a course that has no past term: a ranking by plain signs, with no risks."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial, reduce
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from reducta.files.source import Source
from reducta.messages import Language, Message
from reducta.school.advice import APART, if_missed
from reducta.school.findings import Advice, Forecast
from reducta.school.following.listing import make_list
from reducta.school.gradebook import MISSED, UNKNOWN, Gradebook, Skipped
from reducta.school.lazy_sequence import LazySequence
from reducta.school.observed import Flags, Observed, enrolled_in, observe
from reducta.school.reading.open import read_gradebook
from reducta.school.signs import activity_cautions, signs_of
from reducta.school.unmarked import Blanks
from reducta.settings import Options, takes

MOST_FLAGGED = 0.2  # of the class


@takes("watch")
def watch(
    source: Source, *, by: str | Sequence[str] = (), lang: Language = "en", **settings: Any
) -> pl.DataFrame:
    """Rank a class by its marks, activity and attendance so far, with no model.

    Parameters
    ----------
    source
        This term's gradebook or class list: a file, a folder of Parquet files, or a frame.
    by
        For a transcript of many courses, the column that names them. `caseload` has more settings.
    lang
        The language of the reasons, "en" or "zh".

    Returns
    -------
    polars.DataFrame
        A row for each student, in the file's order, as from `Model.predict`. `risk` is null.

    Examples
    --------
    >>> names = pl.DataFrame({"Name": ["Ada", "Bo", "Cy", "Di", "Ed"]})
    >>> log = pl.DataFrame({"User": ["Ada", "Bo", "Di", "Ed"], "Date": "2026-09-01"})
    >>> watch(names, join=[log]).filter("at_risk").select("id", "reason").rows()
    [('Cy', 'never seen in the log')]
    """
    if by:
        from reducta.school.caseload.listing import caseload

        return caseload(source, by=by, **settings).to_frame(lang)
    return watch_list(source, **settings).to_frame(lang)


@takes("watch")
def watch_list(source: Source, **settings: Any) -> Forecast:
    """Rank a class as `watch` does, and say what the ranking rests on.

    Parameters
    ----------
    source
        This term's gradebook or class list: a file, a folder of Parquet files, or a frame.

    Returns
    -------
    Forecast
        All that `reducta watch` shows. It has no rules, risks or outcome.

    Examples
    --------
    >>> watch_list("examples/this-term.csv", top=3).students["at_risk"].sum()
    3
    """

    def run(top: int | None = None, blanks: Blanks | None = None, **options: Any) -> Forecast:
        book = read_gradebook(source, Options(**options), needs_outcome=False)
        return watch_class(book, top, blanks)

    return make_list("watch", settings, run)


def watch_class(book: Gradebook, top: int | None, blanks: Blanks | None) -> Forecast:
    """The list of a class that has been read."""
    activity, size, signs = book.activity, len(book.ids), signs_of(book)
    seen, ranked = observe(book, blanks)
    marks, counts = seen.marks, seen.counts
    order, count, more = _shortlist(seen, ranked, top)
    for_blank, marking = np.zeros(size, np.bool_), tuple[Message, ...]()
    if marks and blanks is None and (blank := marks[latest := [*marks][-1]] == MISSED).any():
        otherwise = replace(seen, marks=marks | {latest: np.where(blank, UNKNOWN, marks[latest])})
        others, length, _ = _shortlist(otherwise, ranked, top)
        for_blank[np.setdiff1d(order[:count], others[:length])] = True
        for_blank &= blank
        marking = (Message("model.taken_as_missed", name=latest.name, count=int(blank.sum())),)
    rank = pl.repeat(None, size, dtype=pl.Int64, eager=True).scatter(
        order, np.arange(len(order)) + 1
    )
    students = pl.DataFrame(
        {
            "id": book.ids.cast(pl.String),
            "name": book.names,
            "rank": rank,
            "risk": None,
            "at_risk": (rank <= count).fill_null(False),
            "average": pl.Series(np.where(ranked, seen.average(), UNKNOWN), nan_to_null=True),
            "advice": np.arange(size),
            **book.carried,
        },
        schema_overrides={"name": pl.String, "risk": pl.Float64},
    )
    given, enrolled = dict(zip(book.columns, book.cells, strict=True)), enrolled_in(book)
    unfinished = [
        it.name for it in marks if (np.isnan(marks[it]) > np.isnan(given[it]))[enrolled].any()
    ]
    being_marked = (Message("model.being_marked", names=unfinished),) * bool(unfinished)
    unused = [it for it in book.columns if it not in marks | counts and it.kind != "sign"]
    return Forecast(
        students=students,
        advice=LazySequence(size, cache(partial(_advice, seen, book.apart, for_blank))),
        marks=pl.DataFrame({column.name: points for column, points in marks.items()}),
        columns=(*marks, *counts, *(sign.column for sign in signs)),
        rules=(),
        outcome=None,
        level=None,
        top=top,
        base_rate=None,
        quality=None,
        reliable=False,
        cautions=activity_cautions(activity) + being_marked,
        marking=marking + (Message("watch.more_signs", count=more),) * (more > 0 and top is None),
        notes=book.notes,
        skipped=book.skipped + tuple(Skipped(it.name, Message("watch.unused")) for it in unused),
        activity=activity,
        numbered=book.numbered,
    )


def _shortlist(seen: Observed, ranked: Flags, top: int | None) -> tuple[NDArray[np.intp], int, int]:
    """The order, how many are on the list, and how many more show a plain sign.

    Those with a plain sign come first, and within both parts, those of most concern.
    """
    plain = np.any(list(seen.plain_signs.values()), axis=0) & ranked
    order = np.lexsort((-seen.concern, ~plain, ~ranked))[: ranked.sum()]
    count = int(top or min(plain.sum(), MOST_FLAGGED * len(order)))
    return order, count, int(plain.sum()) - count


def _advice(seen: Observed, apart: pl.Series | None, for_blank: Flags, student: int) -> Advice:
    def together(parts: list[Message]) -> Message:
        return reduce(lambda one, other: Message("model.reasons", first=one, second=other), parts)

    if apart is not None and apart[student]:
        parts = [APART[apart[student]]]
    elif not (parts := list(seen.reasons(student))):
        facts = list(seen.facts(student))
        parts = [Message("watch.no_sign", facts=together(facts)) if facts else APART["unknown"]]
    if for_blank[student]:
        parts.append(if_missed([*seen.marks][-1]))
    return Advice(together(parts), (), seen.to_revisit(student), parts[0])
