"""LEM2 beside scikit-learn's full decision tree, and DLA's update beside learning afresh."""

import time
from statistics import geometric_mean

import numpy as np
import polars as pl
from harness import best_time, show
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier
from tables import LARGE, generated, small_tables

from reducta import DecisionTable, learn


def fit_rules(cells, decisions, **options):
    return DecisionTable(cells, decisions).rules("lem2", **options)


def fit_tree(cells, decisions):
    return DecisionTreeClassifier(random_state=0).fit(cells, decisions)


def race(name, cells, decisions):
    ours, rules = best_time(lambda: fit_rules(cells, decisions), 20)
    theirs, tree = best_time(lambda: fit_tree(cells, decisions), 20)
    ours_again, predicted = best_time(lambda: rules.predict(cells), 20)
    theirs_again, expected = best_time(lambda: tree.predict(cells), 20)
    # Both recall every row, but for those whose twin has another decision.
    assert (predicted == decisions).sum() == (expected == decisions).sum()
    fits = [1000 * ours, 1000 * theirs, theirs / ours]
    return [name, *fits, 1000 * ours_again, 1000 * theirs_again, theirs_again / ours_again]


def speed(tables):
    rows = [race(name, *table) for name, table in tables.items()]
    means = [geometric_mean(row[at] for row in rows) for at in (3, 6)]
    show(
        "LEM2 and a full tree, in milliseconds from an array of integers",
        ["Table", "Fit", "Tree", "Times as fast", "Predict", "Tree", "Times as fast"],
        [*rows, ["Geometric mean", "", "", means[0], "", "", means[1]]],
    )


def one_hot(cells):
    return np.column_stack([column == value for column in cells.T for value in np.unique(column)])


def held_out(fit, size, cells, decisions):
    """The mean accuracy in percent, and the mean size of the model, over ten folds."""
    scores = []
    for train, test in KFold(10, shuffle=True, random_state=0).split(cells):
        model = fit(cells[train], decisions[train])
        scores.append((100 * np.mean(model.predict(cells[test]) == decisions[test]), size(model)))
    return np.mean(scores, axis=0).tolist()


def quality(title, tables, for_rules, for_tree):
    rows = []
    for name, (cells, decisions) in tables.items():
        ours = held_out(fit_rules, len, for_rules(cells), decisions)
        theirs = held_out(fit_tree, DecisionTreeClassifier.get_n_leaves, for_tree(cells), decisions)
        rows.append([name, ours[0], theirs[0], ours[1], theirs[1]])
    mean = ["Mean", *np.mean([row[1:] for row in rows], axis=0).tolist()]
    show(title, ["Table", "Accuracy (%)", "Tree", "Rules", "Leaves"], [*rows, mean])


def gradebook(students, assessments, noise, seed):
    """Whoever fails three of five assessments fails the final, but for a share `noise`."""
    random = np.random.default_rng(seed)
    marks = random.integers(20, 101, (assessments, students), np.int8)
    deciding = np.linspace(0, assessments - 1, 5).astype(int)
    passed = ((marks[deciding] >= 60).sum(axis=0) > 2) ^ (random.random(students) < noise)
    columns = {f"Quiz{number}": column for number, column in enumerate(marks, 1)}
    return pl.DataFrame(columns | {"Final": np.where(passed, 80, 40)})


def updating(assessments, noise, batch_noise):
    """From frames to models, with the reading of the marks included."""
    old = gradebook(1_000_000, assessments, noise, 0)
    batch = gradebook(10_000, assessments, batch_noise, 1)
    model, everyone = learn(old, method="dla"), pl.concat([old, batch])
    start = time.perf_counter()
    learn(everyone, method="dla")
    afresh = time.perf_counter() - start
    added, updated = best_time(lambda: model.update(batch), 3, 1.0)
    for rule in updated.rules[:: len(updated.rules) // 5 + 1]:
        tests = [(pl.col(c.attribute) < c.value) == (c.op == "<") for c in rule.conditions]
        finals = everyone.filter(tests)["Final"]
        assert (rule.covered, rule.correct) == (len(finals), (finals < 60).sum())
    shares = [f"{share:.2%}" for share in (noise, batch_noise)]
    return [assessments, *shares, len(updated.rules), afresh, added, added / afresh]


if __name__ == "__main__":
    small = small_tables()
    speed(small | {name: generated(*shape) for name, shape in LARGE.items() if len(shape) == 2})
    quality("Ten folds, with the values numbered for both", small, np.asarray, np.asarray)
    texts = "Ten folds, with the values as text for LEM2 and one-hot for the tree"
    quality(texts, small, lambda cells: cells.astype(str), one_hot)
    cases = [(count, noise, noise) for count in (6, 12, 30) for noise in (0, 0.0001)]
    show(
        "DLA on 1,000,000 students and 1% more, in seconds",
        ["Assessments", "Noise", "In the batch", "Rules", "Afresh", "Update", "Share"],
        [updating(*case) for case in (*cases, (30, 0.05, 0.05), (30, 0, 0.05))],
    )
