"""Every command as a process of its own: `python benchmarks/commands.py [TABLE]...`.

The tables are start_up, and for two sizes ten times apart, course, weeks and research.
"""

import os
import shlex
import sys
from pathlib import Path

import inputs
import numpy as np
import polars as pl
from harness import HERE, measure_process, run_named, scratch_folder, show, show_growth

EXAMPLES = HERE.parent / "examples"

# In an order in which a user could give them.
COURSE = """
rules past.csv --save model.json
rules past.csv --method dla --explain
rules older.csv past.csv --out rules.html
rules past.csv --join past-log.csv
rules courses.csv --by Course --save models
predict model.json now.csv --json
predict model.json now.csv --out list.xlsx
predict model.json now.csv --out list.csv --split section
update model.json final.csv
terms model.json --remove 1
groups seen.csv --out groups.html
groups seen.csv --team-size 4 --handout teams.xlsx
"""
WEEKS = """
watch now.csv --join log.csv --course art.reducta
watch now.csv --join register.csv --anonymize
watch now.csv --join log.csv --course art.reducta --as-of 2026-06-28
list art.reducta --out list.html
note art.reducta S2026000007 --status contacted
review art.reducta final.csv --by Section --out review.xlsx
review art.reducta final.csv --add
forget art.reducta --student S2026000007
forget art.reducta --everything
"""
RESEARCH = """
concepts context.csv --count
concepts context.csv --json
concepts context.csv --out lattice.svg
implications context.csv --out basis.xlsx
implications context.csv --min-confidence 0.6 --min-support 20
explore context.csv
reducts context.csv
reducts table.csv --decision grade --all
induce table.csv --decision grade
convert context.csv context.cxt
examples
"""


def reducta(*arguments, stdin=None):
    return measure_process(sys.executable, "-m", "reducta", *arguments, stdin=stdin)


def start_up():
    def best(*command):
        return min(measure_process(sys.executable, *command)[0] for _ in range(3))

    unit, rows = best("-c", "import numba, polars"), []
    rules, groups = ("rules", EXAMPLES / "webct.csv"), ("groups", EXAMPLES / "observations.csv")
    with scratch_folder() as folder:
        gradebook("class.csv", 2000, seed=0)
        gradebook("wide.csv", 1500, seed=3, assessments=280)
        gradebook("gaps.csv", 1500, seed=4, assessments=280, missed=0.05)
        for arguments in (rules, groups):
            os.environ["NUMBA_CACHE_DIR"] = str(folder / arguments[0])
            rows.append((f"{arguments[0]}, first run", reducta(*arguments)[0], 30))
            del os.environ["NUMBA_CACHE_DIR"]
        for name, arguments, target in (
            ("--help", ["--help"], 1),
            ("rules", rules, 3),
            ("groups", groups, 3),
            ("rules, 2,000 students", ["rules", "class.csv"], 4),
            ("rules, 1,500 students and 280 assessments", ["rules", "wide.csv"], 5),
            ("The same, with 5% missed", ["rules", "gaps.csv"], 5),
        ):
            rows.append((name, best("-m", "reducta", *arguments), target))
    title = f"Start-up, in units of importing Numba and Polars ({unit:.2f} s)"
    table = [(name, seconds, seconds / unit, target) for name, seconds, target in rows]
    show(title, ["Command", "Seconds", "Units", "Target"], table)


def gradebook(path, students, seed, assessments=12, missed=0.0):
    random = np.random.default_rng(seed)
    ability = random.normal(70, 12, students)
    names = [*(f"Quiz{n}" for n in range(1, assessments + 1)), "Final"]
    marks = {name: random.normal(ability, 12).clip(0, 100).astype(int) for name in names}
    for name in names[:-1]:
        marks[name] = pl.Series(marks[name]).set(pl.Series(random.random(students) < missed), None)
    pl.DataFrame({"Student": [f"S{n}" for n in range(students)], **marks}).write_csv(path)


def timed(commands):
    for command in commands.strip().splitlines():
        Path("typed").write_text("y\n" * 50)  # an exploration's first answers
        with Path("typed").open() as typed:
            yield f"`{command}`", reducta(*shlex.split(command), stdin=typed)


def course(size):
    inputs.write_school(size)
    return dict(timed(COURSE))


def weeks(size):
    inputs.write_school(size)
    runs = timed(WEEKS)
    first = next(runs)
    inputs.fill_weeks(Path("art.reducta"))
    return dict([first, *runs])


def research(size):
    inputs.write_research(size)
    return dict(timed(RESEARCH))


if __name__ == "__main__":
    run_named(
        start_up=start_up,
        course=lambda: show_growth("A course", "students", (5_000, 50_000), course),
        weeks=lambda: show_growth(
            "A course with 20 kept weeks", "students", (2_000, 20_000), weeks
        ),
        research=lambda: show_growth("Contexts and tables", "rows", (10_000, 100_000), research),
    )
