import pytest
from sheets import example, read, refusal, with_cell, with_column


def failed(header, *cells, **options):
    rows = [["id", "Quiz", header], *([f"s{n}", 70 + n, cell] for n, cell in enumerate(cells))]
    return read(rows, **options).failed.tolist()


@pytest.mark.parametrize(
    ("header", "passing", "failing"),
    [
        *[("Result", *pair) for pair in [("Pass", "FAIL"), ("p", "F"), ("B+", "Withdrawn")]],
        *[("期末成绩", *pair) for pair in [("合格", "不及格"), ("優秀", "缺考"), (60, 59.5)]],
        ("Final", 75, "absent"),
        ("Final", 75, "不及格"),
        ("Final", 1, 0),
        ("Passed", "yes", "no"),
        ("Passed", "TRUE", "FALSE"),
        ("Failed", 0, 1),
        ("是否挂科", "否", "是"),
    ],
)
def test_outcomes_as_a_teacher_reads_them(header, passing, failing):
    assert failed(header, passing, failing, "缓考", "") == [0, 1, -1, -1]


def test_named_failing_values():
    assert failed("Result", "Pass", "fail", "Withdrawn", fail=["FAIL"]) == [0, 1, 0]
    assert failed("Result", 1, 2.0, 3, fail=["2"]) == [0, 1, 0]
    assert failed("Result", "Pass", "Fail", fail=["Fail", "Withdrawn"]) == [0, 1]
    assert "Flail" in str(refusal("id,Q,Result\na,70,Pass\nb,50,Fail\n", fail=["Flail"]))


@pytest.mark.parametrize("values", [("Pass", "Referred"), (0, 1), ("E", "F")])
def test_unclear_values_need_fail(values):
    error = refusal("id,Quiz,Result\na,70,{}\nb,50,{}\n".format(*values))
    assert (error.setting, error.choices) == ("fail", tuple(map(str, values)))


def test_a_later_batch_may_fail_in_another_word():
    before = read("id,Quiz,Result\na,70,Pass\nb,50,Fail\n").outcome
    assert failed("Result", "Withdrawn", "Pass", expected_outcome=before) == [1, 0]


def test_an_unclear_outcome_lists_the_candidates():
    assert refusal(with_cell("Quiz7", row=0, column=7)).choices[0] == "Quiz7"
    two = with_column("Result", lambda n, _: ("Pass", "Fail")[n % 2], at=8)
    assert refusal(two).choices == ("Final", "Result")


def test_bad_gradebooks():
    assert "Quiz1" in str(refusal(example(), outcome="Exam"))
    assert "row 2" in str(refusal(with_cell("oops", column=7)))
    assert "no students" in str(refusal(example()[:1]))
    assert "is empty" in str(refusal("id,Quiz,Final\na,70,\nb,50,\n"))
    assert "no assessment" in str(refusal("id,Final\na,70\nb,50\n"))
    assert "no column of marks" in str(refusal("Dear all,\nthe exam is on Monday.\nBye\n"))
