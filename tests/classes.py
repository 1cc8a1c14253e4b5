"""Seeded classes, and a recount of rules that shares no code with the product."""

import numpy as np
import polars as pl


def make_class(seed, students=200, quizzes=5, decimals=0, excused=0.0, prefix="s"):
    """Cells are text, as in a file. The later quizzes bear most on the final."""
    random = np.random.default_rng(seed)
    ability = random.normal(size=(students, 1))
    marks = (68 + 12 * ability + 12 * random.normal(size=(students, quizzes))).clip(0, 100)
    missed = random.random(marks.shape) < 0.06
    final = np.where(missed, 20, marks)[:, -2:].mean(axis=1) + 8 * random.normal(size=students)
    cells = np.where(missed, "", np.char.mod(f"%.{decimals}f", marks))
    cells = np.where(random.random(marks.shape) < excused, "EX", cells)
    return pl.DataFrame(
        {
            "Student": [f"{prefix}{seed}-{number}" for number in range(students)],
            **{f"Quiz{number + 1}": cells[:, number] for number in range(quizzes)},
            "Final": np.char.mod("%.0f", final.clip(0, 100)),
        }
    )


def meets(student, condition):
    cells = [cell for name, cell in student.items() if name.startswith("Quiz") and cell != "EX"]
    if condition.attribute == "number missed":
        return cells.count("") >= condition.value
    if condition.attribute == "average so far":
        total = sum(round(100 * float(cell or 0)) for cell in cells)
        return total < 100 * condition.value * len(cells)
    cell = student[condition.attribute]
    if condition.op == "==":
        return cell == condition.value
    if cell in ("", "EX"):
        return cell == "" and condition.op in ("<", "missed")
    if condition.op == "missed":
        return False
    return (float(cell) < condition.value) == (condition.op == "<")


def covered_by(rule, frame):
    return np.array([all(meets(s, c) for c in rule.conditions) for s in frame.to_dicts()])


def recount(rule, frame):
    covered, failed = covered_by(rule, frame), frame["Final"].cast(float).to_numpy() < 60
    return covered.sum(), (covered & (failed == (rule.decision == "fail"))).sum()
