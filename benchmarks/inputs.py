"""The invented files on which commands, calls and the page are timed. Nothing was tuned to them."""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from reducta.school.following.store import latest_class

WEEKS = 20


def people(size, year):
    number = pl.int_range(size)
    return pl.select(
        pl.format("S{}", year * 1_000_000 + number).alias("Student ID"),
        Name=pl.format("Given Family{}", number),
        Email=pl.format("s{}@example.org", number),
        Section=pl.format("Group {}", number % 12),
    )


def term(size, year, quizzes=12):
    """A gradebook with some work missed, and a log with a row for each student and active day."""
    random, students = np.random.default_rng([size, year]), people(size, year)
    keen = random.normal(size=(size, 1))
    marks = (72 + 11 * keen + random.normal(0, 11, (size, quizzes + 1))).clip(0, 100).round()
    marks[:, :-1][random.random((size, quizzes)) < 0.04] = np.nan
    names = [*(f"Quiz{number}" for number in range(1, quizzes + 1)), "Final"]
    book = students.hstack(pl.DataFrame(marks, names).fill_nan(None).cast(int))
    rows, days = np.nonzero(random.random((size, 7 * WEEKS)) < 0.3 / (1 + np.exp(-keen)))
    log = {
        "Student ID": students["Student ID"][rows],
        "Date": np.datetime64(first_day(year)) + days,
    }
    return book, pl.DataFrame(log)


def first_day(year):
    return date(year, 2, 2)


def write_school(size):
    """Two past terms, this one with its log and register, a sheet of traits and a transcript."""
    random = np.random.default_rng(size)
    for name, year in {"older": 2024, "past": 2025, "final": 2026}.items():
        book, log = term(size, year)
        book.write_csv(f"{name}.csv")
        log.write_csv("log.csv" if name == "final" else f"{name}-log.csv")
    book.drop("Final").write_csv("now.csv")
    ids = book.select("Student ID", "Name")
    days = [str(first_day(2026) + timedelta(weeks=week)) for week in range(WEEKS)]
    present = random.choice(["P", "A"], (size, WEEKS), p=[0.9, 0.1])
    ids.hstack(pl.DataFrame(present, days)).write_csv("register.csv")
    ticks = 1 * (random.random((size, 16)) < 0.2)
    ids.hstack(pl.DataFrame(ticks, [f"trait {it}" for it in "abcdefghijklmnop"])).write_csv(
        "seen.csv"
    )
    courses = pl.format("Course {}", pl.int_range(pl.len()) % 5)
    book.with_columns(Course=courses).write_csv("courses.csv")
    grades = ids.hstack(book.select("^Quiz[1-6]$")).unpivot(index=ids.columns)
    grades.select(
        *ids.columns, Course=pl.col("variable").str.replace("Quiz", "Maths "), Grade="value"
    ).write_csv("transcript.csv")


def fill_weeks(course):
    """Give a course file the weeks before its one list. They are copies, which saves minutes."""
    with latest_class(course, to_write=True) as store:
        last = store.read(store.dates[-1])
        for weeks in range(1, WEEKS):
            store.write(replace(last, as_of=last.as_of - timedelta(weeks=weeks)))


def write_research(size):
    """A context of 20 attributes, and a table of 10 noisy measurements and a class."""
    random = np.random.default_rng(size)
    crosses = random.random((size, 20)) < 0.15
    crosses[:, -4:] |= crosses[:, :4] & crosses[:, 4:8]  # so that there are implications
    context = pl.DataFrame(1 * crosses, list("abcdefghijklmnopqrst"))
    context.insert_column(0, pl.Series("object", [f"g{row}" for row in range(size)]))
    context.write_csv("context.csv")
    cells = random.normal(size=(size, 10)).round(1)
    score = cells[:, :3].sum(axis=1) + random.normal(0, 0.5, size)
    table = pl.DataFrame(cells, list("abcdefghij"))
    table.with_columns(grade=np.digitize(score, [-1, 1])).write_csv("table.csv")
