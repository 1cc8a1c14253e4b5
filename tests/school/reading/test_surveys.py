from pathlib import Path

import polars as pl
import pytest
import surveys
from sheets import as_csv, as_xlsx

import reducta
from reducta.school.reading.survey.answers import order_in_words

CASES = Path(__file__).parents[2] / "cases" / "observations"
TICKS = {"Often late": 8, "Homesick": 4}
ANXIETY = ["Anxiety: Mild or worse", "Anxiety: Moderate or worse", "Anxiety: Severe"]


def graded(names):
    return TICKS | dict(zip(names, (12, 8, 4), strict=True))


@pytest.mark.parametrize(
    ("file", "students", "traits"),
    [
        ("no-mild.csv", 24, graded(ANXIETY)),
        ("typo.csv", 24, graded(name.capitalize() for name in ANXIETY)),
        ("meiyou.csv", 24, graded(["焦虑：轻度或更甚", "焦虑：中度或更甚", "焦虑：重度"])),
        ("yes-no-sometimes.csv", 24, TICKS | {"Bullied: Sometimes or worse": 8, "Bullied: Yes": 4}),
        ("x-and-tick.csv", 24, TICKS | {"Bullied": 8}),
        ("wingdings.xlsx", 24, {"Often late": 11, "Homesick": 7, "Debt": 11}),
        ("list-none.csv", 24, TICKS | {"debt": 8, "bullying": 4}),
        ("comments.csv", 24, {"Often late": 11, "Debt": 9}),
        ("friends.csv", 24, TICKS),
        ("advisor.csv", 24, TICKS),
        ("students-across.csv", 12, {"Often late": 3, "Homesick": 4, "Debt": 6}),
        ("missing-id.csv", 24, {"Often late": 11, "Homesick": 6, "Debt": 10}),
        ("dated-log.csv", 9, {"debt": 8, "bullying": 6, "poor sleep": 6}),
    ],
)
def test_cases(file, students, traits):
    found = reducta.group(CASES / file)
    assert (found.student_count, found.trait_counts) == (students, traits)


def test_each_item_of_a_list_is_a_trait_but_no_name_is():
    counts = reducta.group(CASES / "list.csv").trait_counts
    assert (len(counts), counts["debt"], counts["panic attacks"]) == (16, 3, 1)
    found = reducta.group(CASES / "names-in-cells.csv")
    assert list(found.trait_counts)[7:] == ["anxiety", "debt"]
    assert "rows 6" in str(*found.cautions)


def test_teams_have_names_and_each_student_once():
    named = reducta.group(CASES / "preferred-name.csv", team_size=4).teams
    assert "Amara Okafor" in named[0].names
    logged = reducta.group(CASES / "dated-log.csv", team_size=3).teams
    assert len({name for team in logged for name in team.names}) == 9 == 3 * len(logged)


def test_a_sheet_without_a_header_is_asked_about():
    with pytest.raises(reducta.ReductaError) as caught:
        reducta.group(CASES / "no-header.csv")
    [question] = caught.value.questions
    found = reducta.group(CASES / "no-header.csv", **{question.setting: question.proposal})
    assert (found.student_count, set(found.trait_counts)) == (24, {"debt", "bullying", "grief"})


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("survey-likert-zh.csv", {"我睡不好", "我跟不上课程", "我觉得孤单"}),
        ("survey-scales.csv", {"Low mood", "Worry", "Lonely"}),
    ],
)
def test_the_surveys_have_a_profile_of_their_difficulties(file, columns):
    found = reducta.group(CASES / file)
    [profile] = found.profiles
    assert {trait.replace("：", ":").partition(":")[0] for trait in profile.traits} == columns
    assert {scale.column for scale in found.scales if scale.rising} == columns
    assert len(found.key_traits) <= 3 and len(found.skipped) >= 4


@pytest.mark.parametrize(
    "scale",
    [
        "Strongly disagree|Disagree|Slightly disagree|Undecided|Slightly agree|Agree",
        "Strongly Disagree|Somewhat disagree|Neither agree nor disagree|Somewhat agree",
        "Not at all (0)|Several days (1)|More than half the days (2)|Nearly every day (3)",
        "0 - Never|1 - Almost Never|2 - Sometimes|3 - Fairly Often|4 - Very Often",
        "None of the time|A little of the time|Some of the time|Most of the time|All of the time",
        "Did not apply to me at all|Applied some of the time|Applied most of the time",
        "Not at all|A little bit|Moderately|Quite a bit|Extremely",
        "Not at all stressed|Slightly stressed|Very stressed|Extremely stressed",
        "Very dissatisfied|Dissatisfied|Neutral|Satisfied|Very satisfied",
        "Very poor|Poor|Fair|Good|Very good|Excellent",
        "Very low|Low|Moderate|High|Very high",
        "Not true|Somewhat true|Certainly true",
        "No, never|Yes, sometimes|Yes, often",
        "Never|Less than once a week|Once or twice a week|Three or more times a week",
        "No depression|Mild depression|Moderately severe depression|Severe depression",
        "Never|2|3|4|Always",
        "非常不符合|不太符合|有点符合|基本符合|非常符合",
        "A.从不|B.很少|C.有时|D.经常|E.总是",
        "完全不会|好几天|一半以上的天数|几乎每天",
        "没有或很少时间|小部分时间|相当多时间|绝大部分或全部时间",
        "没有|很轻|中等|偏重|严重",
        "很不适应|不太适应|一般|比较适应|非常适应",
        "没有或很少时间|少部分时间|相当多时间|绝大部分或全部时间",
        "没有压力|有一点压力|压力一般|压力较大|压力很大",
        "经常有矛盾|不太融洽|一般|比较融洽|非常融洽",
        "特别困难|比较困难|一般困难|不困难",
        "不健康|亚健康|健康|非常健康",
        "无|一般关注|重点关注",
        "Not at all|No more than usual|Rather more than usual|Much more than usual",
        "Not during the past month|Less than once a week|Three or more times a week",
        "從不|很少|有時|經常|總是",
        "At no time|Some of the time|Less than half of the time|More than half of the time",
        "从未有过|有时候|少于一半的时间|超过一半的时间|大部分时间|所有时间",
        "Never|Sometimes|About half the time|Most of the time|Always",
        "😢|☹️|😐|🙂|😀",
        "😢 Very poor|🙁 Poor|😐 Okay|🙂 Good",
        "🟢|🟡|🔴",
        "★☆☆☆☆|★★☆☆☆|★★★★★",
        "Very light|Light|Moderate|Heavy",
    ],
)
def test_answers_are_put_in_order(scale):
    answers = scale.split("|")
    places = order_in_words(dict.fromkeys(sorted(answers), 9)).places
    assert sorted(places, key=places.get) == answers and len(set(places.values())) == len(answers)


@pytest.mark.parametrize(
    "labels",
    [
        "I am often early|I am always on time|I am often late",
        "On-Campus|Off-Campus",
        "High school|Bachelor",
        "Smoker|Non-smoker",
        "大一|大二",
        "初中|高中",
    ],
)
def test_labels_are_no_scale(labels):
    assert order_in_words(dict.fromkeys(labels.split("|"), 9)) is None


def columns_of(found):
    return list(dict.fromkeys(trait.column for trait in found.sheet.origins))


def falling(found):
    return [scale.column for scale in found.scales if not scale.rising]


def test_google_forms():
    sheet = surveys.google_forms()
    found = reducta.group(as_csv(sheet.write_csv()))
    assert columns_of(found) == [name.split("[")[-1].strip("]") for name in sheet.columns[10:20]]
    assert falling(found) == [sheet.columns[at] for at in (10, 15, 18)]
    assert found.names["p0@example.edu"] == "Zq0, Pat"
    unsafe = (sheet["Do you feel safe on campus?"] == "No").sum()
    assert found.trait_counts["Do you feel safe on campus? No"] == unsafe
    assert "What are your main sources of stress? Money (rent, fees)" in found.trait_counts


def test_microsoft_forms():
    sheet = surveys.microsoft_forms()
    found = reducta.group(as_csv(sheet.write_csv()))
    assert (columns_of(found), falling(found)) == (sheet.columns[7:], sheet.columns[8:11])
    assert {"Money", "Home, family or friends", "Exams"} < found.trait_counts.keys()
    assert (found.student_count, found.names) == (80, {})


def test_wenjuanxing():
    sheet = surveys.wenjuanxing()
    found = reducta.group(as_csv(sheet.write_csv()))
    assert columns_of(found)[:3] == ["我感到焦虑", "我对未来有信心", "我晚上睡不好"]
    assert (len(columns_of(found)), falling(found)) == (7, ["我对未来有信心", "你与室友的关系"])
    assert set(list(found.trait_counts)[-3:]) == {"学业", "人际关系", "经济"}
    assert (len(found.names), found.context.objects[0], found.cautions) == (200, "20310000", ())


def test_unworded_ratings_follow_the_majority_of_those_they_go_with():
    s = surveys.Students(200)
    signs = {"Q1": -1, "Q2": 1, "Q3": 1, "Q4": 1}
    sheet = {name: s.answers([1, 2, 3, 4, 5], sign * s.mood) for name, sign in signs.items()}
    assert falling(reducta.group(pl.DataFrame(sheet))) == ["Q1"]


def test_long_questions_are_judged_by_their_answers_and_not_by_one_word():
    s, term = surveys.Students(200), "In a semester, how often have you felt"
    signs = {"upset": 1, "nervous": 1, "able to control stress": -1, "that things pile up": 1}
    sheet = {
        f"{term} {it}?": s.answers([0, 1, 2, 3, 4], sign * s.mood) for it, sign in signs.items()
    }
    marks = s.answers(["3.5 - 4.0", "3.0 - 3.49", "2.5 - 2.99", "Below 2.5"], s.mood, -0.7)
    found = reducta.group(pl.DataFrame(sheet | {"CGPA": ["Other", *marks[1:]]}))
    assert len(found.scales) == 5
    assert falling(found) == [f"{term} able to control stress?", "CGPA"]


def test_a_scale_can_be_turned_reordered_and_cut():
    def traits(**settings):
        return list(reducta.group(CASES / "no-mild.csv", **settings).trait_counts.items())[2:]

    assert traits(cut={"anxiety": "severe"}) == [("Anxiety: Severe", 4)]
    assert traits(worrying={"Anxiety": "low"}) == [
        ("Anxiety: Mild or less", 16),
        ("Anxiety: No", 12),
    ]
    order = {"Anxiety": "No < Severe<Mild < Moderate"}
    assert traits(answers=order)[1:] == [("Anxiety: Mild or worse", 8), ("Anxiety: Moderate", 4)]
    assert ("Homesick: no", 20) in reducta.group(
        CASES / "no-mild.csv", worrying={"Homesick": "Low"}
    ).trait_counts.items()
    for bad in (
        {"cut": {"Anxiety": "Dire"}},
        {"cut": {"Homesick": "1"}},
        {"answers": {"Anxiety": "No"}},
        {"worrying": {"Anxiety": "up"}},
    ):
        with pytest.raises(reducta.ReductaError) as caught:
            traits(**bad)
        assert caught.value.setting in bad


def test_answers_in_an_unknown_language_are_asked_about_once():
    s, scale = surveys.Students(200), ["Nunca", "Casi nunca", "A veces", "Siempre"]
    sheet = pl.DataFrame({f"Pregunta {at}": s.answers(scale, s.mood, -0.5) for at in range(5)})
    with pytest.raises(reducta.ReductaError) as caught:
        reducta.group(sheet)
    [question] = caught.value.questions
    found = reducta.group(sheet, answers=question.proposal)
    assert [each.answers for each in found.scales] == [tuple(scale)] * 5


@pytest.mark.parametrize(
    "header", ["Safeguarding", "Wellbeing referral", "Good friend left", "好动"]
)
def test_an_exceptional_yes_is_the_trait_whatever_the_header(header):
    sheet = pl.DataFrame({header: ["yes", "no", "no", "no"]})
    assert reducta.group(sheet).trait_counts == {header: 1}


def test_a_question_with_a_column_for_each_option():
    sheet = {
        "1、你的困扰(学业)": ["学业", "(空)", "学业"],
        "1、你的困扰(经济)": [0, 1, -3],
        "1、你的困扰(以上都没有)": [0, 0, 1],
        "2、缓解压力的方式(运动)": [1, 1, 0],
    }
    assert reducta.group(pl.DataFrame(sheet)).trait_counts == {
        "你的困扰(学业)": 2,
        "你的困扰(经济)": 1,
    }


def test_an_answer_off_the_scale_is_named():
    found = reducta.group(pl.DataFrame({"Fear": ["none", "mild", "severe"] * 4 + ["see file"]}))
    assert "see file" in str(*found.cautions)


def test_a_log_with_serial_dates_and_stray_spaces():
    log = {"Date": [45566, 45567, 45568], "Name": ["Ada Li", "Bo Wu", "ada\xa0Li"]}
    found = reducta.group(pl.DataFrame(log | {"Concerns": ["debt", "debt", "grief"]}))
    assert [each.traits for each in found.students] == [("grief", "debt"), ("debt",)]


def test_namesakes_in_a_dated_survey_stay_apart():
    sheet = surveys.google_forms().drop("Email Address")
    sheet[1, "What is your name?"] = "Zq0, Pat"
    assert reducta.group(sheet).student_count == 150


@pytest.mark.parametrize(
    ("mixed", "count", "cautions"),
    [("✓xxxx-----", 5, 1), ("✓✓✓xxxxxxx", 3, 0), ("✓✓✓x------", 3, 1)],
)
def test_a_check_among_crosses_erases_no_other_ticks(mixed, count, cautions):
    columns = {"Anxiety": mixed, "Bullied": "--x--x---x"}
    sheet = {name: [it.strip("-") or None for it in cells] for name, cells in columns.items()}
    found = reducta.group(pl.DataFrame({"Name": list("ABCDEFGHIJ"), **sheet}))
    assert (found.trait_counts, len(found.cautions)) == ({"Anxiety": count, "Bullied": 3}, cautions)


@pytest.mark.parametrize(("tick", "stray"), [("x", "x?"), ("x", "√ 已谈话"), ("yes", "ask mum")])
def test_a_remark_among_a_few_ticks_does_not_lose_the_column(tick, stray):
    sheet = {"Debt": ["x", None] * 5, "Bullied": [tick] * 3 + [stray] + [None] * 6}
    with pytest.raises(reducta.ReductaError, match="Bullied"):
        reducta.group(pl.DataFrame(sheet))


@pytest.mark.parametrize("size", [60, 300])
def test_one_good_word_in_a_complaint_does_not_turn_the_whole_survey(size):
    s, scale = surveys.Students(size), ["从不", "很少", "有时", "一直"]
    complaints = ["我的兴趣和别人不一样", "没人找我说话", "我缺少玩伴", "我被人晾在一边"]
    comforts = ["有人听我说话", "我是集体的一员"]
    sheet = {it: s.answers(scale, s.mood) for it in complaints}
    sheet |= {it: s.answers(scale, -s.mood) for it in comforts}
    assert falling(reducta.group(pl.DataFrame(sheet))) == comforts


@pytest.mark.parametrize(
    ("header", "rising"),
    [
        ("Your mental health (1 = poor, 5 = excellent)", False),
        ("Your mental health (1 = good, 5 = very bad)", True),
        ("Stress, 1 being very stressed and 5 being not stressed at all", False),
        ("Stress (1 = low, 5 = high)", True),
        ("你的心情（1分表示很差，5分表示很好）", False),
    ],
)
def test_a_header_may_word_the_ends_of_its_rating(header, rising):
    [scale] = reducta.group(pl.DataFrame({header: [1, 2, 3, 4, 5] * 4})).scales
    assert (scale.rising, scale.basis) == (rising, "question")


def test_what_a_survey_asks_besides_difficulties_is_none():
    sheet = {
        "Do you have anxiety?": ["Yes", "Yes", "No", "No"] * 10,
        "Do you have a bicycle?": ["Yes", "No"] * 20,
        "Do you have someone to turn to?": ["Yes", "Yes", "Yes", "Yes", "No"] * 8,
        "Shall we contact you?": ["Yes", "No", "No", "No", "No"] * 8,
        "Which of these do you own?": ["Desk, Car", "Desk", "Car", "Car, Lamp"] * 10,
        "遇到问题你会怎么办": ["找家人┋找同学", "找家人", "找同学", "找同学┋睡觉"] * 10,
        "Attendance": ["95%"] * 16 + ["90%"] * 16 + ["60%"] * 8,
    }
    assert reducta.group(pl.DataFrame(sheet)).trait_counts == {
        "Do you have anxiety?": 20,
        "Do you have someone to turn to? No": 8,
        "Shall we contact you?": 8,
        "Attendance: 60%": 8,
    }


def test_green_is_no_concern():
    found = reducta.group(pl.DataFrame({"Concern": ["Green", "Green", "Amber", "Red"] * 3}))
    assert found.trait_counts == {"Concern: Amber or worse": 6, "Concern: Red": 3}


@pytest.mark.parametrize("no", ["", "no"])
def test_a_sheet_of_ticks_for_each_class_is_one_caseload(no):
    first = [["Name", "Debt", "Grief"], ["Ada", "√", ""], ["Bo", "", "√"], ["Cy", "√", ""]]
    second = [["Name", "Debt", "Grief"], ["Di", "√", no], ["Ed", no, "√"], ["Flo", no, no]]
    found = reducta.group(as_xlsx(A=first, B=second))
    assert (found.student_count, found.trait_counts) == (6, {"Debt": 3, "Grief": 2})


def test_one_kind_of_yes_does_not_name_another():
    answers = ["No"] * 20 + ["Yes, in the past"] * 6 + ["Yes, currently"] * 2
    assert reducta.group(pl.DataFrame({"Self-harm": answers})).trait_counts == {"Self-harm: yes": 8}


def test_a_scale_kept_by_hand_is_empty_for_those_who_give_no_worry():
    columns = {
        "Anxiety": ["mild", "mild", "severe"],
        "关注等级": ["重点关注", "特别关注", "重点关注"],
        "Absences": [3, 12, 20],
    }
    sheet = {name: cells + [None] * 9 for name, cells in columns.items()}
    found = reducta.group(pl.DataFrame({"Name": list("ABCDEFGHIJKL"), **sheet}))
    assert [scale.cut for scale in found.scales] == ["mild", "重点关注", "3"]


@pytest.mark.parametrize("ids", [[], [['{"ImportId":"QID1"}'] * 4]])
def test_qualtrics(ids):
    headers = [["Progress", "Finished", "ResponseId", "Q1"]]
    headers += [["Progress", "Finished", "Response ID", "I feel lonely"], *ids]
    rows = [[100, "True", f"R_{at}", it] for at, it in enumerate(["Never", "Never", "Often"] * 4)]
    found = reducta.group(as_xlsx(Sheet0=headers + rows))
    assert (found.student_count, found.trait_counts) == (12, {"I feel lonely: Often": 4})


def test_several_crosses_beside_several_checks_are_asked_about():
    sheet = pl.DataFrame({"Name": list("ABCDEFGHIJ"), "Debt": [*"✓✓xxx", *[None] * 5]})
    with pytest.raises(reducta.ReductaError) as caught:
        reducta.group(sheet)
    [question] = caught.value.questions
    counts = [reducta.group(sheet, crosses=it).trait_counts["Debt"] for it in question.choices]
    assert counts == [5, 2]


def test_a_few_gaps_in_a_sheet_of_checks_and_crosses_need_no_answer():
    columns = {"Debt": [*"✓✓✗✗✗✗✗", *[None] * 3], "Grief": [*"✓✓✗✗✗✗✗✗✗✗"]}
    found = reducta.group(pl.DataFrame({"Name": list("ABCDEFGHIJ"), **columns}))
    assert (found.trait_counts, found.cautions) == ({"Debt": 2, "Grief": 2}, ())


def test_a_few_repeated_names_in_a_dated_sheet_are_asked_about():
    names = [f"Pat {letter}ay" for letter in "BCDFGHJKMB"]
    days = [f"2031-10-{day}" for day in range(10, 20)]
    sheet = pl.DataFrame({"Date": days, "Name": names, "Debt": ["x", None] * 5})
    for other in sheet.rename({"Date": "Date of birth"}), sheet.with_columns(Date=pl.lit(days[0])):
        assert reducta.group(other).student_count == 10
    with pytest.raises(reducta.ReductaError, match="Pat Bay") as caught:
        reducta.group(sheet)
    [question] = caught.value.questions
    assert [reducta.group(sheet, layout=it).student_count for it in question.choices] == [9, 10]


@pytest.mark.parametrize(("no", "students"), [("", 4), ("0", 3)])
def test_an_empty_row_among_nameless_ticks_is_a_student(no, students):
    found = reducta.group(as_csv(f"Debt,Grief\nx,{no}\n,\nx,x\n{no},x\n"))
    assert (found.student_count, found.trait_counts) == (students, {"Debt": 2, "Grief": 2})


def test_double_spacing_adds_no_students():
    assert reducta.group(as_csv("Debt,Grief\n\nx,\n\nx,x\n\n,x\n")).student_count == 3


def test_a_header_that_names_staff_in_chinese_is_not_shared():
    sheet = pl.DataFrame({"钱老师已谈话": [1, 0] * 5, "与老师冲突": [1, 1, 0, 0, 0] * 2})
    assert [trait.shareable for trait in reducta.group(sheet).sheet.origins] == [False, True]
