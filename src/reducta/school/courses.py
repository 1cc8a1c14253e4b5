"""A model for each course of a platform's table."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from reducta import work
from reducta.errors import ReductaError
from reducta.files.names import file_names
from reducta.files.saving import writing
from reducta.files.source import Source
from reducta.messages import Language, Message
from reducta.school.caseload.listing import caseload
from reducta.school.learning import learn_from
from reducta.school.model import Model
from reducta.school.reading.by_course import course_name, find_courses
from reducta.school.reading.open import Table, open_table
from reducta.school.reading.plan import Request
from reducta.settings import Options, takes


@dataclass(frozen=True, eq=False, repr=False)
class Models(Mapping[str, Model]):
    """The model of each course by its name, and in `errors`, why the others have none."""

    by: tuple[str, ...]
    models: Mapping[str, Model]
    errors: Mapping[str, ReductaError]
    notes: tuple[Message, ...] = ()

    def __getitem__(self, course: str) -> Model:
        return self.models[course]

    def __iter__(self) -> Iterator[str]:
        return iter(self.models)

    def __len__(self) -> int:
        return len(self.models)

    def __repr__(self) -> str:
        return f"<Models: {len(self):,} courses by {list(self.by)}, {len(self.errors):,} errors>"

    @property
    def files(self) -> dict[str, str]:
        """The name of each course's model file."""
        return file_names([*self.models, *self.errors])

    def predict(self, source: Source, *, lang: Language = "en", **settings: Any) -> pl.DataFrame:
        """A row for each student of a transcript. It takes the settings of `caseload`."""
        return caseload(source, self, **{"by": self.by, **settings}).to_frame(lang)

    def save(self, folder: str | PathLike[str], *, force: bool = False) -> dict[str, ReductaError]:
        """`Model.save` for each, into a folder made if need be. Returns why any was not saved."""
        with writing(folder):
            Path(folder).mkdir(mode=0o700, exist_ok=True)
        files, unsaved = self.files, {}
        for course, model in self.items():
            try:
                model.save(Path(folder, files[course]), force=force)
            except ReductaError as error:
                unsaved[course] = error
        return unsaved


@takes("rules")
def learn_by(source: Source, by: str | Sequence[str], *, method: str, **reading: Any) -> Models:
    """Learn a model for each course of a table, in parallel.

    Parameters
    ----------
    source
        A file, a folder of Parquet files, or a pandas, Polars or Arrow frame.
    by
        The column that names the course, or several columns that name it together.

    Returns
    -------
    Models
        Each course's model. One that cannot be learned is in `errors`, and stops no other.

    Examples
    --------
    >>> marks = {"Course": ["Art"] * 4, "Quiz": [20, 40, 70, 90], "Final": [30, 50, 80, 95]}
    >>> import polars as pl
    >>> learn_by(pl.DataFrame(marks), "Course", method="dla")["Art"].key_assessments
    ['Quiz']
    """
    if not by:
        raise ReductaError(Message("scale.no_column"), "by")
    request = Request(Options(**reading))
    courses = find_courses(open_table(source, request.options), [by] if isinstance(by, str) else by)
    tasks = zip(courses.tables(), courses.requests(request, owned=True), strict=True)
    models, errors = {}, {}
    results = work.spread(partial(_learn_course, method), tasks)
    for done, (key, result) in enumerate(zip(courses.heights, results, strict=True), 1):
        work.report(Message("scale.learning_courses", done=done, total=len(courses.heights)))
        if isinstance(result, Model):
            models[course_name(key)] = result
        else:
            errors[course_name(key)] = result
    nameless = Message("scale.no_course", count=courses.nameless, columns=courses.columns)
    return Models(tuple(courses.columns), models, errors, (nameless,) * bool(courses.nameless))


def _learn_course(method: str, task: tuple[Table, Request]) -> Model | ReductaError:
    try:
        model = learn_from(*task, method)
    except ReductaError as error:
        return copy(error)  # without its traceback, which would keep the course's marks in memory
    _ = model.validation  # the longer part of the work, which is to run here
    return model
