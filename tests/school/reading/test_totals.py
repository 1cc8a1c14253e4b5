"""Sums that no header announces: columns in small classes, and rows in the midst of a sheet."""

from itertools import product

import numpy as np
import pytest
from sheets import names, read, reasons

TOPICS = [
    "".join(it).title() for it in product("bdfgklmnprsvwz", "aeiou", ["la", "ne", "ro", "vi", "ku"])
]
FORMULAS = {
    "sum": lambda marks, final: np.nansum(marks, axis=1) / marks.shape[1],
    "average": lambda marks, final: np.nanmean(marks, axis=1),
    "last five": lambda marks, final: np.nansum(marks[:, -5:], axis=1) / 5,
    "with the final": lambda marks, final: 0.4 * np.nanmean(marks, axis=1) + 0.6 * final,
}


def with_standing(students, headers, formula, seed=0):
    random = np.random.default_rng(seed)
    noise = random.normal(0, 0.7, (students, len(headers) + 2))
    marks = (74 + 12 * (random.normal(size=(students, 1)) + noise)).clip(0, 100).round()
    work, honest, final = marks[:, :-2], marks[:, -2], marks[:, -1]
    work[random.random(work.shape) < 0.05] = np.nan
    table = np.column_stack([work, formula(work, final).round() if formula else honest, final])
    body = ([f"S{n}", *("" if np.isnan(x) else x for x in row)] for n, row in enumerate(table))
    return [["id", *headers, "Stand", "Final"], *body]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("headers", [[f"Quiz {n}" for n in range(1, 25)], TOPICS[:24]])
def test_a_total_among_more_columns_than_students(headers, formula):
    book = read(with_standing(20, headers, FORMULAS[formula]))
    assert (names(book), reasons(book)["Stand"]) == (headers, "computed")


def test_a_total_of_over_300_columns():
    rows = with_standing(40, [f"Quiz {n}" for n in range(1, 311)], FORMULAS["sum"])
    assert reasons(read(rows))["Stand"] == "computed"


def test_no_mark_of_a_small_class_is_a_total_by_chance():
    for seed in range(10):
        book = read(with_standing(9 + seed, TOPICS[:12], None, seed), pass_mark=60)
        assert "computed" not in reasons(book).values()


@pytest.mark.parametrize("students", [60, 10_050])
@pytest.mark.parametrize("key", ["ID", "Name"])
def test_subtotals_and_headers_in_the_midst(students, key):
    header = [key, "Section", "Quiz 1", "Quiz 2", "Final"]
    people = [
        f"S{n}" if key == "ID" else f"{TOPICS[n % 300]} {TOPICS[n // 300]}" for n in range(students)
    ]
    marks = np.random.default_rng(0).integers(45, 100, (students, 3))
    rows = [[who, "A", *row] for who, row in zip(people, marks, strict=True)]
    labels = [["Average", ""], ["Class 2 average", ""], ["", "A Total"], ["一班小計", ""]]
    rows[30:30] = [header, *([*label, 70.5, 71.2, 69.9] for label in labels)]
    assert read([header, *rows]).ids.to_list() == people
