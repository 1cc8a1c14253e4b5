"""Which ticks, and which end of a scale, count as difficulties."""

import polars as pl
import pytest
import surveys
from sheets import as_csv

import reducta
from reducta.views.stories.groups import groups_story

# 1 where agreeing is worrying. Most of these hold a word that points the other way, or none.
STATEMENTS = {
    "I feel lonely": 1,
    "I worry about money": 1,
    "I enjoy my course": -1,
    "I can handle stress": -1,
    "I have no trouble sleeping": -1,
    "I rarely feel sad": -1,
    "I do not give up": -1,
    "My worries pass quickly": -1,
    "I drink to relax": 1,
    "Others are happier than me": 1,
    "I keep to myself": 1,
    "我不怕困难": -1,
    "压力让我更有动力": -1,
    "我假装很开心": 1,
}
WHO_5 = [
    "At no time|Some of the time|Less than half of the time|More than half|All the time",
    "从未有过|有时候|少于一半的时间|超过一半的时间|所有时间",
]


def survey(size, seed=0):
    s = surveys.Students(size, seed)
    return pl.DataFrame(
        {q: s.answers(surveys.AGREE, end * s.mood) for q, end in STATEMENTS.items()}
    )


def ends(found):
    counted = {trait.column for trait in found.sheet.origins if trait.difficulty}
    return {it.column: 1 if it.rising else -1 for it in found.scales if it.column in counted}


@pytest.mark.parametrize("size", [8, 15, 30])
def test_a_small_class_gets_no_wrong_end(size):
    for seed in range(10):
        found = reducta.group(survey(size, seed))
        assert ends(found).items() <= STATEMENTS.items()
        assert "I feel lonely" in ends(found)


def test_an_unsettled_question_seldom_shows_its_calm_end():
    scales = [it for seed in range(10) for it in reducta.group(survey(15, seed)).scales]
    shown = [it.rising == (STATEMENTS[it.column] > 0) for it in scales if it.basis == "assumed"]
    assert len(shown) > 20 and sum(shown) > 0.9 * len(shown)


def test_a_large_class_settles_every_end():
    assert ends(reducta.group(survey(150))) == STATEMENTS


@pytest.mark.parametrize("statement", list(STATEMENTS)[3:])
def test_wording_that_can_be_read_both_ways_settles_nothing(statement):
    found = reducta.group(survey(30).select(statement))
    assert found.unsettled == (statement,)
    assert not any(each.difficulties for each in found.students)
    assert not any("worse" in trait or "更甚" in trait for trait in found.trait_counts)


def test_one_end_from_the_user_settles_those_that_go_with_it():
    s = surveys.Students(100)
    signs = {"Q1": -1, "Q2": -1, "Q3": 1}
    sheet = pl.DataFrame({q: s.answers([1, 2, 3, 4, 5], end * s.mood) for q, end in signs.items()})
    assert ends(reducta.group(sheet)) == {}
    assert ends(reducta.group(sheet, worrying={"Q1": "low"})) == signs
    assert ends(reducta.group(sheet, worrying={"Q1": "low", "Q2": "neither"})) == {
        "Q1": -1,
        "Q3": 1,
    }


TICKS = "Name,Debt,Chess club,Scholarship,Unwashed\nAda,,x,x,x\nBo,x,,,\nCy,,,,\nDi,,x,,\n"


def test_a_pastime_is_a_trait_but_no_difficulty():
    found = reducta.group(as_csv(TICKS))
    assert [it.difficulties for it in found.students] == [("Debt",), ("Unwashed",), (), ()]
    assert (found.unsettled, found.presumed) == (("Chess club", "Scholarship"), ("Unwashed",))
    assert found.rare_traits["Scholarship"] == ("Ada",)
    told = reducta.group(as_csv(TICKS), worrying={"Unwashed": "high", "Debt": "neither"})
    assert [it.difficulties for it in told.students] == [("Unwashed",), (), (), ()]
    assert not told.presumed


@pytest.mark.parametrize(
    "headers",
    [
        "a,b,c,d",
        "Often late,Sits alone,Bites nails,Talk of suicide",
        "Absentismo,Ansiedad,Deudas,Autolesión",
        "经常迟到,上课睡觉,独来独往,无故旷课",
    ],
)
def test_whatever_was_observed_ranks_the_students(headers):
    found = reducta.group(as_csv(f"Name,{headers}\nAda,x,,,\nBo,,x,x,x\nCy,,,,\nDi,,x,x,\n"))
    counts = [(it.id, len(it.difficulties)) for it in found.students]
    assert counts == [("Bo", 3), ("Di", 2), ("Ada", 1), ("Cy", 0)]


def test_the_findings_say_which_end_of_a_bare_rating_is_shown():
    found = reducta.group(pl.DataFrame({"Q1": [1, 2, 3, 4, 5] * 4}))
    assert "High answers, or agreeing, are shown" in str(
        groups_story(found).sections[0].blocks[-1].text
    )


def test_an_item_is_a_difficulty_by_its_own_words_or_its_header():
    cells = ["confidence; debt", "confidence", "debt", "debt; confidence"]
    for header, counted in {"Tags": {"debt"}, "Concerns": {"debt", "confidence"}}.items():
        assert set(reducta.group(pl.DataFrame({header: cells})).students[0].difficulties) == counted


@pytest.mark.parametrize(
    ("question", "scale"), [("I have felt calm", WHO_5[0]), ("我感觉快乐", WHO_5[1])]
)
def test_the_who_5_worries_below_half_of_the_time(question, scale):
    answers = scale.split("|")
    [found] = reducta.group(pl.DataFrame({question: answers * 6})).scales
    assert (found.answers, found.cut) == (tuple(answers[::-1]), answers[2])


def test_the_unhappy_face_is_worrying_whatever_the_question():
    found = reducta.group(pl.DataFrame({"Stress today": ["😀", "🙂", "😐", "🙁", "😢"] * 2}))
    assert found.trait_counts == {"Stress today: 🙁 or 😢": 4, "Stress today: 😢": 2}


def test_numbered_levels_are_traits_in_no_order():
    sheet = pl.DataFrame({"心理预警": ["一级", "二级", "二级", "三级", *["无"] * 8]})
    found = reducta.group(sheet)
    assert found.trait_counts == {"心理预警：一级": 1, "心理预警：二级": 2, "心理预警：三级": 1}
    assert sum(bool(each.difficulties) for each in found.students) == 4
    [scale] = reducta.group(sheet, answers={"心理预警": "无<三级<二级<一级"}).scales
    assert scale.cut == "三级"


@pytest.mark.parametrize("header", ["Stress (1-10)", "Stress (1 = low, 10 = high)"])
def test_a_calm_class_is_judged_on_the_whole_scale(header):
    sheet = pl.DataFrame({header: [1, 2, 3, 3, 4] * 4, "Debt": ["x", None] * 10})
    assert reducta.group(sheet).trait_counts == {"Debt": 10}


def test_a_span_of_weeks_is_not_the_scale():
    [scale] = reducta.group(pl.DataFrame({"Stress in weeks 1-10": [1, 2, 3, 4, 5] * 4})).scales
    assert scale.cut == "4"


def test_the_gravest_answer_is_placed_though_only_one_student_gave_it():
    answers = ["Did not apply to me"] * 9 + ["Applied some of the time"] * 4
    found = reducta.group(pl.DataFrame({"Panic": [*answers, "Applied most of the time"]}))
    assert (found.rare_traits, found.cautions) == ({"Panic: most of the time": ("14",)}, ())
