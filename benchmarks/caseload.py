"""`watch --by` and `predict --by` on 30,000 students in 500 courses, as whole processes."""

import os
import shutil
import sys
import tempfile

import numpy as np
import polars as pl
from harness import HERE, measure_process, show

import reducta

STUDENTS, COURSES, EACH = 30_000, 500, 8
LEARNED = 5  # models. Their files are copied for the other courses, and each is opened.
RUNS = [
    "watch finished.csv",
    "watch finished.csv --json",
    "watch now.csv",
    "predict models now.csv",
    "predict models now.csv --json",
    "predict models now.csv --out list.html",
    "predict models now.csv --out list.xlsx",
]


def transcript(seed):
    random = np.random.default_rng(seed)
    student = np.arange(STUDENTS).repeat(EACH)
    course = ((random.integers(0, COURSES, (STUDENTS, 1)) + 61 * np.arange(EACH)) % COURSES).ravel()
    ability = random.normal(0, 8, STUDENTS)[student]
    work, exam = (random.normal(mean + ability, 8).clip(0, 100).astype(int) for mean in (77, 70))
    return pl.DataFrame({"student": student, "course": course, "work": work, "exam": exam}).select(
        学号=2_600_000 + pl.col("student"),
        姓名=pl.format("学生{}", "student"),
        课程名称=pl.format("课程{}", "course"),
        学分=1 + pl.col("course") % 5,
        平时成绩="work",
        期末成绩="exam",
        总评成绩=(0.3 * pl.col("work") + 0.7 * pl.col("exam")).round().cast(int),
    )


def write_files():
    past = transcript(0)
    resits = past.filter(pl.col("总评成绩") < 60).with_columns(pl.col("总评成绩") + 8)
    pl.concat([past, resits]).write_csv("finished.csv")
    transcript(1).with_columns(期末成绩=None, 总评成绩=None).write_csv("now.csv")
    few = past.filter(pl.col("课程名称").is_in([f"课程{at}" for at in range(LEARNED)]))
    reducta.learn_by(few, "课程名称").save("models")
    for at in range(LEARNED, COURSES):
        shutil.copy(f"models/课程{at % LEARNED}.json", f"models/课程{at}.json")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        write_files()
        commands = [["-m", "reducta", *it.split(), "--by", "课程名称"] for it in RUNS]
        commands.append(["-c", "import numba, polars"])
        # In turns, so that a slow spell of the machine falls on all alike.
        rounds = [[measure_process(sys.executable, *it) for it in commands] for _ in range(3)]
        *runs, (unit, _) = map(min, zip(*rounds, strict=True))
        os.chdir(HERE)
    show(
        f"A caseload of 30,000 students in 500 courses (a unit is {unit:.2f} s)",
        ["Command", "Seconds", "Units", "MB"],
        [[f"`{it}`", s, s / unit, mb] for it, (s, mb) in zip(RUNS, runs, strict=True)],
    )
