"""What a transcript leaves in doubt: cautions, and questions where the counts would be wrong."""

from collections.abc import Iterator, Sequence

import polars as pl

from reducta.errors import ReductaError
from reducta.messages import Message
from reducta.school.gradebook import Options
from reducta.school.reading.sheet import ClassSheet
from reducta.school.reading.transcript.grades import SMALL_SCALE
from reducta.school.reading.vocabulary import listed

_MANY_FAILING, _FEWEST_MARKS = 1 / 3, 20  # from which the pass mark is in doubt


def require_one_of_a_name(
    students: pl.DataFrame, sittings: pl.DataFrame, file: str, columns: Sequence[str]
) -> None:
    """Without ids, one student's pass would be taken for a namesake's resit."""
    by_name = students.select(pl.col("id").str.starts_with(pl.col("name")))["id"].arg_true()
    first = ~pl.col("again").fill_null(False)
    passes = sittings.filter(pl.col("student").is_in(by_name.implode()), first, status="passed")
    grades = passes.group_by("student", "course", "code", "term").agg(pl.col("grade").n_unique())
    if (twice := grades.filter(pl.col("grade") > 1)["student"].unique().sort()).len():
        names = listed(students["name"].gather(twice).to_list())
        raise ReductaError(Message("caseload.namesakes", file=file, students=names), "id", columns)


def doubts(results: pl.DataFrame, options: Options, sheet: ClassSheet) -> Iterator[Message]:
    unread = results.filter(status="unread")["grade"]
    if len(unread):
        words = listed(unread.unique(maintain_order=True).str.head(SMALL_SCALE).to_list())
        yield Message("caseload.unread", count=len(unread), words=words)
    marked = results.drop_nulls("mark")
    if options.pass_mark is not None or marked.is_empty():
        return
    failing = marked.filter(status="failed")["mark"]
    if (marked["mark"] <= SMALL_SCALE).all() and (failing > 0).sum() > 1:
        highest = f"{marked['mark'].to_numpy().max():g}"
        raise ReductaError(
            Message("caseload.small_scale", file=sheet.grid.source, highest=highest), "pass_mark"
        )
    if marked.height >= _FEWEST_MARKS and _MANY_FAILING < len(failing) / marked.height < 1:
        doubt = Message("caseload.many_fail", count=len(failing), total=marked.height)
        # In China 60 passes everywhere, and a sheet of mostly failures was picked out as such.
        if not pl.Series(sheet.names).str.contains(r"\p{Han}").any():
            raise ReductaError(doubt, "pass_mark")
        yield doubt
