import pytest
from sheets import names, read, refusal


def submissions(dates):
    work = list(zip(["Essay", "Lab", "Project"], dates, strict=True))
    rows = [
        [f"S{n}", name, 60 + n * len(name) ** 2 % 37, due] for n in range(12) for name, due in work
    ]
    return [["student_id", "assignment", "score", "due date"], *rows]


@pytest.mark.parametrize(
    "dates",
    [
        ["20/11/2026", "28/9/2026", "5/10/2026"],
        ["Nov 20, 2026 11:59 PM", "Sep 28, 2026 11:59 PM", "Oct 5, 2026 11:59 PM"],
        ["2026-10-05 1:00 PM", "2026-10-05 9:00 AM", "2026-10-05 11:00 AM"],
        ["9/11/2026", "2/9/2026", "5/10/2026"],  # the same order, whichever comes first
    ],
)
def test_due_dates_in_any_spelling_order_the_term(dates):
    assert names(read(submissions(dates), False)) == ["Lab", "Project", "Essay"]


def test_day_or_month_first_is_asked_where_it_matters():
    rows = submissions(["2/11/2026", "9/9/2026", "1/10/2026"])
    assert refusal(rows, needs_outcome=False).setting == "date_order"
    assert names(read(rows, False, date_order="dmy")) == ["Lab", "Project", "Essay"]
