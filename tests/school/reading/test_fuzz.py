"""Whatever the input, a reader gives a result or a ReductaError."""

import datetime
import decimal
import io
import os
import random
import zipfile

import polars as pl
import pytest
from sheets import EXAMPLES, as_csv, example

from reducta.errors import ReductaError
from reducta.files.source import Upload
from reducta.school.gradebook import Options
from reducta.school.reading import read_gradebook, read_observations

ROUNDS = int(os.environ.get("REDUCTA_FUZZ_ROUNDS", "60"))
ODD = """|||0|1|-1|55|1e99|1e999|nan|1,234|1.2.3|5/0|17/20|0/0|85%|²|٣|①|.|-|?|√|x|EX|缺考
|F|Pass|"|a;b
|Max|满分|Chapter|Average|Final|Result|id|Name|Student|Total|Quiz (0)|Q /0|Q (1e9)|Q (Real)
|成绩|mild|Q - Max Points|Q [Total Pts: . Score]|OrgDefinedId|2026-01-01
|99999999999999999999|^.*$|(|traits"""
OPTIONS = [{}, {"outcome": "Final"}, {"pass_mark": 1}, {"pass_mark": "50%"}, {"use": ["Student"]}]


def survives(source, rng):
    """How many of the readers gave a result."""
    options, results = Options(**rng.choice(OPTIONS)), 0
    for read in (
        read_gradebook,
        read_observations,
        lambda *given: read_gradebook(*given, needs_outcome=False),
    ):
        try:
            messages = read(source, options).notes
            results += 1
        except ReductaError as error:
            messages = [error.message]
        assert all(message.text("en") and message.text("zh") for message in messages)
    return results


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        data[at : at + rng.choice([0, 1, 1, 30])] = rng.choice(
            [rng.randbytes(1), b"9", b'"', b"\n"]
        )
    return bytes(data)


def test_odd_cells():
    results, cells = 0, ODD.split("|")
    for seed in range(3 * ROUNDS):
        rng = random.Random(seed)
        name = rng.choice(["webct.csv", "observations.csv", "exports/canvas.csv"])
        rows = [row[rng.choice([0] * 30 + [-2]) :] for row in example(name)[: rng.randint(1, 20)]]
        for _ in range(rng.choice([1, 3, 10, 100])):
            row = rng.choice([*rows, rows[0]])
            row[rng.randrange(len(row))] = rng.choice(cells)
        results += survives(as_csv(rows), rng)
    assert results > ROUNDS


def test_damaged_files():
    paths, results = sorted(EXAMPLES.glob("exports/*")), 0
    for seed in range(ROUNDS):
        rng = random.Random(seed)
        data = rng.choice(paths).read_bytes()
        data = data if data.startswith(b"PK") else data[:1500]
        results += survives(Upload("a", damaged(data, rng)), rng)
    assert results


def test_damaged_parts_of_a_workbook():
    with zipfile.ZipFile(EXAMPLES / "exports" / "registrar-words.xlsx") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    results = 0
    for seed in range(ROUNDS // 3):
        rng, stream = random.Random(seed), io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for name, data in parts.items():
                archive.writestr(name, damaged(data, rng) if rng.random() < 0.3 else data)
        results += survives(Upload("a", stream.getvalue()), rng)
    assert results


@pytest.mark.parametrize(
    "cells",
    [
        [True, False],
        [None, None],
        [float("inf"), float("nan")],
        [1e300, -1e300],
        [2**63 - 1, 0],
        [[1, 2], []],
        [{"a": 1}, {"a": 2}],
        [b"\xff", b""],
        [datetime.date(2026, 1, 1), None],
        [datetime.timedelta(1), None],
        [decimal.Decimal("1.5"), None],
    ],
)
@pytest.mark.parametrize("name", ["id", "Quiz", "Final", "x"])
def test_odd_types_in_frames(name, cells):
    frame = pl.DataFrame({"id": ["a", "b"], "Lab": [70, 50], "Final": [70, 50]} | {name: cells})
    assert survives(frame, random.Random(2)) in range(4)
