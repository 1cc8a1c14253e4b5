from itertools import combinations

import numpy as np
import polars as pl
import pytest
from surveys import sheet_of

import reducta
from reducta import Context, ReductaError
from reducta.files.source import Upload
from reducta.school.counselling import groups

ENGLISH = "observations.csv", "violent tendency", "strong personality", "in a relationship"
CHINESE = "observations-zh.csv", "暴力倾向", "个性强", "谈恋爱"


@pytest.mark.parametrize("method", ["direct", "classes"])
@pytest.mark.parametrize(("file", "violent", "strong", "dating"), [ENGLISH, CHINESE])
def test_the_papers_class(examples, method, file, violent, strong, dating):
    found = reducta.group(examples / file, method=method)
    others = tuple(t for t in found.trait_counts if t not in (violent, strong, dating))
    assert (found.student_count, found.concept_count, found.reduct_count) == (30, 17, 2)
    assert (found.core, len(others)) == (others, 4)
    assert (found.interchangeable, found.unnecessary) == (((violent, strong),), (dating,))
    assert found.determined_by == {dating: others[1:3]}
    assert found.reduct == (*others, violent)
    for lattice in (found.lattice, found.reduced_lattice):
        assert (len(lattice), len(lattice.covers)) == (17, 31)
        assert {one.extent for one in lattice} == {one.students for one in found.groups}
    if method == "classes":
        assert [run.reduct for run in found.steps.runs] == [(*others, strong)] * 3


def test_groups_match_the_sheet_and_come_largest_first(examples):
    sheet = pl.read_csv(examples / "observations.csv")
    found = reducta.group(sheet)
    for one in found.groups:
        assert one.students == tuple(sheet.filter(True, **dict.fromkeys(one.traits, 1))["Student"])
        assert one.size == len(one.students)
    sizes = [one.size for one in found.groups]
    assert sizes == sorted(sizes, reverse=True)


def test_highlights_find_a_planted_group_and_no_near_copies():
    table = np.random.default_rng(0).random((600, 14)) < 0.15
    table[:60, [2, 5, 9]] = True
    table[:, 13] = table[:, 2]
    table[-1, [2, 13]] = True, False
    found = reducta.group(sheet_of(table))
    assert len(found.highlights) == 6
    assert found.highlights[0] == found.groups[1]
    assert any({"trait 2", "trait 5", "trait 9"} <= set(one.traits) for one in found.highlights)
    for one, other in combinations((set(one.students) for one in found.highlights), 2):
        assert len(one & other) <= 2 / 3 * len(one | other)


def test_students_who_are_all_alike():
    found = reducta.group(sheet_of(np.ones((3, 2), bool)))
    assert (found.reduct, found.concept_count, found.highlights) == ((), 1, ())
    assert len(found.reduced_lattice) == 1


@pytest.mark.parametrize("method", ["direct", "classes"])
def test_too_many_groups_still_give_the_reduction_and_the_largest(method):
    found = reducta.group(sheet_of(~np.eye(40, dtype=bool)), method=method)
    assert (found.concept_count, len(found.core), found.method) == (None, 40, "direct")
    assert len(found.groups) == groups.MAX_GROUPS
    assert [one.size for one in found.groups[:42]] == [40, *[39] * 40, 38]
    assert (found.lattice_support, len(found.lattice)) == (38, 1 + 40 + 780)
    assert any("not counted" in str(note) for note in found.notes)


@pytest.mark.parametrize(("limit", "count", "method"), [(16, None, "direct"), (17, 17, "classes")])
def test_the_limit_can_be_set(examples, limit, count, method):
    found = reducta.group(examples / "observations.csv", method="classes", limit=limit)
    assert (found.concept_count, found.method, found.reduct_count) == (count, method, 2)


def test_teams_go_by_name_and_fall_back_on_ids():
    text = "ID,Name,shy,late\n001,Di,1,0\n002,Al,1,0\n003,,0,1\n004,Bo,0,1\n"
    found = reducta.group(Upload("class.csv", text.encode()), team_size=2)
    assert sorted(name for team in found.teams for name in team.names) == ["003", "Al", "Bo", "Di"]
    assert [len({"001", "002"} & set(team.ids)) for team in found.teams] == [1, 1]


def test_a_context_file(tmp_path):
    context = Context([[1, 1, 0], [0, 0, 1], [1, 1, 1]], ["Li", "Li", "Wu"])
    reducta.write_context(context, tmp_path / "class.cxt")
    found = reducta.group(tmp_path / "class.cxt", ignore=["2"])
    assert (found.interchangeable, found.skipped[0].name) == ((("0", "1"),), "2")
    assert found.groups[0].students == ("Li", "Li [2]", "Wu")
    assert reducta.group(context, ignore="2").groups == found.groups
    with pytest.raises(ReductaError, match="no traits"):
        reducta.group(tmp_path / "class.cxt", ignore=["0", "1", "2"])


@pytest.mark.parametrize("options", [{"method": "quick"}, {"threshold": 50}, {"team_size": 1}])
def test_bad_settings_are_named(examples, options):
    with pytest.raises(ReductaError) as caught:
        reducta.group(examples / "observations.csv", **options)
    assert caught.value.setting in options


def test_traits_that_go_together_are_highlighted():
    random = np.random.default_rng(0)
    ticks = random.random((300, 20)) < 0.15
    ticks[:30, :3] = ticks[30:55, 5:8] = True
    sheet = pl.DataFrame({f"trait {n}": column.astype(int) for n, column in enumerate(ticks.T)})
    found = [set(each.traits) for each in reducta.group(sheet).highlights]
    assert {"trait 0", "trait 1", "trait 2"} in found and {"trait 5", "trait 6", "trait 7"} in found
