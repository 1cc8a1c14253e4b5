"""Open a saved model, and change one where it lies."""

from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import TYPE_CHECKING

from reducta.files.source import File
from reducta.school.course import Course
from reducta.school.model import Model

if TYPE_CHECKING:  # Pydantic is slow to import
    from reducta.school.keeping import Opened


def load(file: File, course: File | None = None) -> Model:
    """Open a saved model, with the course file beside it if there is one.

    Parameters
    ----------
    file
        A model file, as `Model.save` and `reducta rules --save` write it, or a course file.
    course
        The model's course file, if it is elsewhere.

    Returns
    -------
    Model
        It predicts as the saved one did. It takes updates if it has its course file.

    Examples
    --------
    >>> import reducta
    >>> reducta.learn("examples/webct.csv").save("course.json")
    >>> load("course.json").findings.student_count
    145
    """
    from reducta.school.keeping import open_files

    return _model(open_files(file, course))


def amend(path: str | PathLike[str], change: Callable[[Model], Model]) -> Model:
    """Open, change and save a model as one transaction. Other programs that do so take turns.

    Parameters
    ----------
    path
        The model file, with its course file beside it.
    change
        Gives the new model from the saved one. It may be called twice on a version 1 model.

    Returns
    -------
    Model
        The one that was saved.

    Examples
    --------
    >>> import polars as pl, reducta
    >>> marks = pl.read_csv("examples/webct.csv")
    >>> reducta.learn(marks[:100]).save("growing.json")
    >>> len(amend("growing.json", lambda model: model.update(marks[100:])).terms)
    2
    """
    from reducta.school.keeping import change_files

    made: list[Model] = []

    def changed(opened: "Opened") -> tuple[Course, bytes]:
        made.append(model := change(_model(opened)))
        _ = model.fitted  # which says what is missing
        return model.course, model.to_bytes()

    change_files(path, changed)
    return made[-1]


def _model(opened: "Opened") -> Model:
    course, stages = opened.course, opened.stages
    if stages is None:
        return Model.of(course)
    if course.terms and stages.fitted is None:
        # The model file names only the labels that its rules do.
        pairs = zip(stages.columns, course.columns, strict=True)
        columns = tuple(replace(column, labels=kept.labels) for column, kept in pairs)
        stages = replace(stages, fitted=course.fitted, columns=columns)
    return Model(course, stages, stored_validation=opened.validation, problem=opened.problem)
