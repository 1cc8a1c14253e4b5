import numpy as np
import pytest
from commands import read_rows, read_sheets, refused, run, run_json

import reducta
from reducta.views import listings


@pytest.fixture
def six(examples):
    return examples / "six-attributes.csv"


def saved(path, crosses, attributes=None):
    reducta.write_context(reducta.Context(crosses, attributes=attributes), path)
    return path


def test_count_prints_just_the_number(six):
    assert run("concepts", six, "--count") == "11\n"
    assert run_json("concepts", six, "--count", "--min-support", "3")["concept_count"] == 5


def test_mushroom_is_counted(data):
    assert run("concepts", data / "contexts" / "mushroom.dat", "--count") == "238710\n"


def test_streamed_concepts_are_the_librarys(tmp_path, monkeypatch):
    monkeypatch.setattr(listings, "_BATCH_BITS", 5000)
    names = ['say "a", b', "=1+1", "特征", "back\\slash", *(f"m{at}" for at in range(66))]
    path = saved(tmp_path / "wide.cxt", np.random.default_rng(0).random((12, 70)) < 0.4, names)
    concepts = reducta.read_context(path).concepts()
    listed = run_json("concepts", path, "--extents", "--out", tmp_path / "all.csv")["concepts"]
    assert listed == [
        {"support": c.support, "intent": list(c.intent), "extent": list(c.extent)} for c in concepts
    ]
    header, *rows = read_rows(tmp_path / "all.csv")
    assert header == ["support", "intent", "extent"]
    assert [row[1].removeprefix("'") for row in rows] == [", ".join(c.intent) for c in concepts]


@pytest.mark.parametrize("ending", [".csv", ".json", ".xlsx", ".svg", ".dot"])
@pytest.mark.parametrize("support", [0, 99])
def test_each_ending_is_written_even_with_no_concept(six, tmp_path, ending, support):
    path = tmp_path / f"lattice{ending}"
    out = run("concepts", six, "--min-support", support, "--out", path)
    assert ("0 concepts" if support else "11 concepts") in out
    assert path.stat().st_size


def test_too_many_concepts_are_refused_before_any_is_written(tmp_path):
    path = saved(tmp_path / "contranominal.cxt", ~np.eye(40, dtype=bool))
    assert "--min-support" in refused("concepts", path, "--json", "--limit", "1000")
    assert run_json("reducts", path)["reduct_count"] == 1


def test_implications_and_association_rules(six, tmp_path):
    basis = run_json("implications", six, "--out", tmp_path / "basis.xlsx")
    rule = {"premise": ["f"], "conclusion": ["a", "b", "c", "d"], "support": 1, "confidence": 1}
    assert basis["implication_count"] == 5 and rule in basis["implications"]
    rows = read_sheets(tmp_path / "basis.xlsx")[0]
    assert ["f", "a, b, c, d", 1, 1] in rows
    assert "66.67%  {c} → {a, b}" in run("implications", six, "--min-confidence", "0.6")


def test_an_empty_basis(tmp_path):
    path = saved(tmp_path / "free.cxt", ~np.eye(3, dtype=bool))
    assert run_json("implications", path)["implications"] == []
    assert "0 implications" in run("implications", path, "--out", tmp_path / "none.xlsx")


def test_a_contexts_reducts(six):
    found = run_json("reducts", six, "--all")
    assert found["reducts"] == [["a", "c", "d", "e"], ["b", "c", "d", "e"]]
    assert (found["core"], found["unnecessary"]) == (["c", "d", "e"], ["f"])
    assert "--limit" in refused("reducts", six, "--all", "--limit", "1")


def test_a_tables_reducts(tmp_path):
    path = tmp_path / "xor.csv"
    path.write_text("row,a,b,twin,d\nr1,0,0,0,0\nr2,0,1,1,1\nr3,1,0,0,1\nr4,1,1,1,0\n")
    found = run_json("reducts", path, "--decision", "d", "--id", "row", "--all")
    assert (found["core"], sorted(found["reducts"])) == (["a"], [["a", "b"], ["a", "twin"]])
    shortest = run_json("reducts", path, "--keep", "indiscernibility", "--shortest")
    assert (shortest["reduct"], shortest["proven"]) == (["row"], True)


@pytest.mark.parametrize(
    "options",
    [
        "--all --shortest",
        "--decision a --keep lattice",
        "--missing any",
        "--scale ordinal --decision a",
    ],
)
def test_options_that_do_not_fit_are_refused(six, options):
    assert options.split()[0] in refused("reducts", six, *options.split())


@pytest.mark.parametrize("ending", [".cxt", ".cex", ".csv"])
def test_convert_keeps_the_context(six, tmp_path, ending):
    run("convert", six, tmp_path / f"six{ending}")
    assert reducta.read_context(tmp_path / f"six{ending}") == reducta.read_context(six)
