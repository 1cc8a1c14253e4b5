"""LEM2 beside scikit-learn's full decision tree, and DLA's update beside learning afresh."""

from statistics import geometric_mean

import numpy as np
from harness import best_time, show
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier
from tables import LARGE, generated, small_tables

from reducta import DecisionTable
from reducta.rough.dla import dla
from reducta.rough.incremental import update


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


def updating(noise):
    """A million rows of 30 passes and fails, five of which decide, and then 1% more."""
    random = np.random.default_rng(0)
    codes = random.integers(0, 2, (1_010_000, 30), np.int8)
    decisions = (codes[:, 2::6].sum(axis=1) > 2) ^ (random.random(len(codes)) < noise)
    labels, droppable = ("fail", "pass"), {"fail": "pass"}
    settings = {"attributes": range(30), "values": [labels] * 30, "classes": labels}

    def table(rows):
        return DecisionTable.from_codes(codes[rows], decisions[rows], **settings)

    old, new = table(slice(1_000_000)), slice(1_000_000, None)
    learned = dla(old, "fail", droppable)
    afresh, _ = best_time(lambda: dla(table(slice(None)), "fail", droppable), 1)
    added, updated = best_time(lambda: update(learned, old, table(new), "fail", droppable))
    for rule in updated.packed[:: len(updated.packed) // 10 + 1]:
        tests = [codes[:, c.attribute] == labels.index(c.value) for c in rule.conditions]
        meets = np.all(tests, axis=0)
        assert (rule.covered, rule.correct) == (meets.sum(), (meets & ~decisions).sum())
    return [f"{noise:.2%}", len(updated.packed), afresh, added, added / afresh]


if __name__ == "__main__":
    small = small_tables()
    speed(small | {name: generated(*shape) for name, shape in LARGE.items() if len(shape) == 2})
    quality("Ten folds, with the values numbered for both", small, np.asarray, np.asarray)
    texts = "Ten folds, with the values as text for LEM2 and one-hot for the tree"
    quality(texts, small, lambda cells: cells.astype(str), one_hot)
    show(
        "DLA on 1,000,000 × 30 and 1% more, in seconds",
        ["Noise", "Rules", "Afresh", "Update", "Share"],
        [updating(noise) for noise in (0, 0.0001, 0.05)],
    )
