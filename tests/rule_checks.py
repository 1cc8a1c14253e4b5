"""Random pass/fail tables, and rules checked against them row by row."""

import numpy as np

from reducta import DecisionTable

MARKS = ("fail", "pass")
DROPPABLE = {"fail": "pass", "pass": "fail"}


def coded_table(codes, decisions, weights=None, *, values=MARKS, classes=MARKS, missing="any"):
    codes = np.asarray(codes)
    return DecisionTable.from_codes(
        codes,
        decisions,
        weights,
        attributes=[f"q{number}" for number in range(codes.shape[1])],
        values=[values] * codes.shape[1],
        classes=classes,
        missing=missing,
    )


def random_rows(random, rows, columns, values=2, classes=2, gaps=0.0, noise=0.0):
    codes = random.integers(0, values, (rows, columns))
    decisions = (codes[:, -3:].sum(axis=1) // 2 + (random.random(rows) < noise)) % classes
    codes[random.random(codes.shape) < gaps] = -1
    return codes, decisions


def rows_of(rule, table):
    meets = np.ones(len(table.codes), bool)
    for condition in rule.conditions:
        at = table.attributes.index(condition.attribute)
        meets &= table.codes[:, at] == table.values[at].index(condition.value)
    return meets


def positive_region(table):
    """Of the distinct rows, with a missing value matching anything."""
    one, other = table.codes[:, None], table.codes[None]
    alike = ((one == other) | (one < 0) | (other < 0)).all(axis=2)
    return ~(alike & (table.decisions[:, None] != table.decisions)).any(axis=1)


def check_guarantees(induction, table, sought):
    """Counts are recounts, no rule is there twice, and certain ones cover the positive region."""
    reached = np.zeros(len(table.codes), bool)
    for rule in induction.rules:
        meets = rows_of(rule, table)
        own = table.decisions == table.classes.index(rule.decision)
        assert rule.decision in sought
        assert rule.covered == table.weights[meets].sum()
        assert rule.correct == table.weights[meets & own].sum() > 0
        assert rule.class_size == table.weights[own].sum()
        assert rule.table_size == table.weights.sum()
        assert {condition.attribute for condition in rule.conditions} <= set(induction.reduct)
        reached |= meets & rule.certain
    wanted = np.isin(table.decisions, [table.classes.index(label) for label in sought])
    assert reached[wanted & positive_region(table)].all()
    distinct = {(frozenset(rule.conditions), rule.decision) for rule in induction.rules}
    assert len(distinct) == len(induction.rules)
