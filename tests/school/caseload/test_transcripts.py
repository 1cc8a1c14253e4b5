"""Transcripts as registrars export them, each with the count that a counsellor would make."""

import io
import random
from textwrap import dedent

import polars as pl
import pytest
from xlsxwriter import Workbook

import reducta
from reducta.files.source import Upload


def sheet(text, encoding="utf-8"):
    return Upload("transcript.csv", dedent(text).lstrip("\n").encode(encoding))


def owed(source, **settings):
    source = sheet(source) if isinstance(source, str) else source
    frame = reducta.caseload(source, **settings).to_frame()
    return {
        id: (n, credits)
        for id, n, credits in frame["id", "failed_courses", "failed_credits"].rows()
    }


def statuses(text, **settings):
    return reducta.caseload(sheet(text), **settings).courses["status"].to_list()


@pytest.mark.parametrize(
    ("status", "cells"),
    {
        "passed": "60 ６０ 85分 及格 中 良好 优秀 合格 通过 D C+ P Pass CR HD"
        " 补及 补考65 45/72 52(补考60) 缺考/61 缓考(72) 72* 12/20",
        "failed": "59.5 0 不及格 不合格 未通过 差 F E Fail NP WF 缺考 旷考 作弊 违纪"
        " 取消资格 Absent 45/52 补考50 45* <60 45/100 80(作弊) 缓考/45 补不及",
        "deferred": "缓考 0(缓考) 缓考(0) Deferred I Incomplete",
        "exempt": "免修 免考 Exempt TR",
        "withdrawn": "W 退课 Withdrawn AU",
        "open": "IP 在修 - 未录入",
        "unread": "zq 另议",
    }.items(),
)
def test_a_result_means_what_a_registrar_means(status, cells):
    cells = cells.split()
    frame = pl.DataFrame(
        {"学号": [f"S{at}" for at in range(len(cells))], "课程": "数学", "成绩": cells}
    )
    found = reducta.caseload(frame).courses["status"]
    assert dict(zip(cells, found, strict=True)) == dict.fromkeys(cells, status)


ZHENGFANG = """
    某某大学学生成绩总表,,,,,,,,,,,,,
    学年,学期,学号,姓名,班级,课程代码,课程名称,课程性质,学分,成绩,成绩备注,绩点,成绩性质,是否成绩作废
    2024-2025,1,2401,甲,1班,B01,高等数学A(上),必修,5.0,45,,0,正常考试,否
    2024-2025,1,2401,甲,1班,B01,高等数学A(上),必修,5.0,60,,1.0,补考一,否
    2024-2025,1,2401,甲,1班,T01,体育,必修,1.0,不及格,,0,正常考试,否
    2024-2025,2,2401,甲,1班,T02,体育,必修,1.0,良好,,3.5,正常考试,否
    2024-2025,1,2402,乙,1班,B01,高等数学A(上),必修,5.0,0,缺考,0,正常考试,否
    2024-2025,1,2402,乙,1班,B01,高等数学A(上),必修,5.0,51,,0,补考一,否
    2025-2026,1,2402,乙,1班,B01,高等数学A（上）,必修,5.0,38,,0,重修,否
    2024-2025,1,2402,乙,1班,E01,大学英语,必修,3.5,24,缓考,0,正常考试,否
    2024-2025,1,2403,丙,2班,B01,高等数学A(上),必修,5.0,88,作弊,0,正常考试,否
    2024-2025,1,2403,丙,2班,E01,大学英语,必修,3.5,30,,0,正常考试,是
    2024-2025,1,2403,丙,2班,T01,体育,必修,1.0,不及格,,0,正常考试,否
    2025-2026,1,2403,丙,2班,T09,体育,必修,1.0,及格,,1,重修,否
    2024-2025,1,2404,丁,2班,E01,大学英语,必修,3.5,0,缓考,0,正常考试,否
    2024-2025,1,2404,丁,2班,E01,大学英语,必修,3.5,47,缓考,0,补考一,否
    2024-2025,1,2405,戊,2班,E01,大学英语,必修,3.5,75,,2.5,正常考试,否
    2025-2026,1,2405,戊,2班,E01,大学英语,必修,3.5,0,缺考,0,重修,否
"""


@pytest.mark.parametrize("by", ["课程名称", "course", [], ["课程名称", "学年", "学期"]])
def test_an_export_with_a_row_for_each_sitting(by):
    expected = {"2401": (1, 1), "2402": (1, 5), "2403": (1, 5), "2404": (1, 3.5), "2405": (0, 0)}
    assert owed(sheet(ZHENGFANG, "gb18030"), by=by) == expected


def test_the_order_of_the_rows_changes_no_count():
    title, header, *rows = dedent(ZHENGFANG).strip().splitlines()
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        assert owed("\n".join([title, header, *rows])) == owed(ZHENGFANG)


def test_an_export_with_marks_beside_the_results():
    assert owed("""
        序号,学号,姓名,开课学期,课程编号,课程名称,平时成绩,期末成绩,总成绩,成绩标志,学分,总学时,考核方式,考试性质,补重学期
        1,2401,甲,2024-2025-1,01,数学分析,80,30,45,,6,96,考试,正常考试,
        2,2401,甲,2024-2025-1,01,数学分析,,66,66,,6,96,考试,补考,2024-2025-2
        3,2402,乙,2024-2025-1,01,数学分析,80,缺考,,,6,96,考试,正常考试,
        4,2402,乙,2024-2025-1,02,形势与政策,,,合格,,0.5,8,考查,正常考试,
        5,2403,丙,2024-2025-1,01,数学分析,80,缓考,24,,6,96,考试,正常考试,
        6,2403,丙,2024-2025-1,02,形势与政策,,,0,免修,0.5,8,考查,正常考试,
    """) == {"2401": (0, 0), "2402": (1, 6), "2403": (0, 0)}


@pytest.mark.parametrize("resit", ["补考成绩", "重修成绩", "补考", "Resit mark", "Retake grade"])
def test_a_resit_in_a_column_of_its_own(resit):
    assert owed(f"""
        学号,课程名称,学分,总评成绩,{resit},重修标记
        2401,数学,4,40,60,0
        2402,数学,4,40,55,1
        2403,数学,4,缺考,及格,0
        2404,数学,4,40,,0
        2405,数学,4,缓考,30,0
    """) == {"2401": (0, 0), "2402": (1, 4), "2403": (0, 0), "2404": (1, 4), "2405": (1, 4)}


def test_letters_with_a_repeat_in_a_later_term_and_credits_earned():
    assert owed("""
        Student ID;Last Name;First Name;Term;Course;Title;Credits Attempted;Credits Earned;Grade
        A1;Ng;Ada;Fall 2024;MATH 101;Calculus;4;0;F
        A1;Ng;Ada;Spring 2025;MATH 101;Calculus;4;4;C-
        A1;Ng;Ada;Spring 2025;CHEM 110;Chemistry;3,5;0;W
        A2;Li;Bo;Fall 2024;MATH 101;Calculus;4;0;F
        A2;Li;Bo;Spring 2025;math 101;Calculus;4;0;IP
        A2;Li;Bo;Spring 2025;CHEM 110;Chemistry;3,5;0;WF
        A3;Roy;Cy;Fall 2024;CHEM 110;Chemistry;3,5;0;I
    """) == {"A1": (0, 0), "A2": (2, 7.5), "A3": (0, 0)}


def test_the_registrars_verdict_beats_the_usual_pass_mark():
    assert statuses("""
        Student Number,Module,Credits,Attempt,Mark,Result
        1001,Law,20,1,45,Pass
        1002,Law,20,1,35,Fail
        1003,Law,20,1,35,Fail
        1003,Law,20,2,40,Pass
        1004,Law,20,1,0,Deferred
    """) == ["passed", "failed", "passed", "deferred"]


def test_a_course_that_everyone_takes_each_term_is_a_new_one_each_term():
    rows = [(f"S{n}", term, "体育", 80) for n in range(6) for term in ("2024-1", "2024-2")]
    rows[0] = ("S0", "2024-1", "体育", 40)
    found = reducta.caseload(pl.DataFrame(rows, ["学号", "学期", "课程", "成绩"], orient="row"))
    assert found.to_frame()["revisit"].to_list() == [["体育 (2024-1)"], *[[]] * 5]


def test_merged_cells_subtotals_and_zero_credits_for_a_failure():
    assert owed("""
        学号,姓名,课程名称,学分,成绩
        2401,甲,数学,4,70
        ,,英语,0,50
        ,,物理,3,55
        ,,合计,7,175
        2402,乙,数学,4,30
        ,,英语,2,90
        ,,数学(重修),4,65
    """) == {"2401": (2, 5), "2402": (0, 0)}


def test_namesakes_without_ids_are_told_apart_by_their_class():
    text = "姓名,班级,课程,成绩\n王伟,1班,数学,40\n王伟,2班,数学,90\n李娜,1班,数学,70\n"
    assert owed(text) == {"王伟 (1班)": (1, None), "王伟 (2班)": (0, None), "李娜": (0, None)}


BODY = "2401,甲,55,缓考,不及格,2,1.2\n2402,乙,45/66,,优秀,0,3.1\n2403,丙,缺考,30,及格,2,0.4\n"


@pytest.mark.parametrize(
    "header",
    [
        "学号,姓名,数学分析(5),民族理论(3),心理健康(1.5),不及格门数,平均绩点",
        "学号,姓名,数学分析[5],民族理论[3],心理健康[1.5],挂科数,GPA",
        "学号,姓名,数学分析/必修课/5,民族理论/选修课/3,心理健康/必修课/1.5,不及格门次,平均学分绩点",
        "学号,姓名,数学分析（5学分）,民族理论（3学分）,心理健康（1.5学分）,排名,学分绩点",
        "ID,Name,Calculus (5 cr),Gender Studies (3 credits),Mental Health - 1.5 ECTS,Failed,GPA",
        "学号,姓名,数学分析,民族理论,心理健康,不及格门数,绩点\n学分,,5,3,1.5,,",
        "学号,姓名,数学分析,民族理论,心理健康,不及格门数,绩点\n,学分,5,3,1.5,,",
        "学号,姓名,数学分析,民族理论,心理健康,不及格门数,绩点\n,,5,3,1.5,,",
        ",学分,5,3,1.5,,\n学号,姓名,数学分析,民族理论,心理健康,不及格门数,绩点",
        "ID,Name,Calculus,Religion in Asia,Art,Rank,GPA\nCredits,,5,3,1.5,,",
    ],
)
def test_a_wide_sheet_with_its_credits(header):
    assert owed(f"{header}\n{BODY}", by="course") == {
        "2401": (2, 6.5),
        "2402": (0, 0),
        "2403": (2, 8),
    }


def test_a_wide_sheet_with_resit_columns_and_numbered_courses():
    assert owed(
        """
        序号,学号,姓名,性别,年龄,大学英语(1),大学英语(1)补考,体育(2),补考,备注
        1,2401,甲,男,19,50,62,40,,
        2,2402,乙,女,20,50,51,30,70,转专业
        3,2403,丙,女,19,70,,,,
    """,
        by="课程",
    ) == {"2401": (1, None), "2402": (1, None), "2403": (0, None)}


def test_a_workbook_with_a_sheet_for_each_term_and_one_of_credits():
    sheets = {
        "2024-1": {"学号": [2401, 2402], "数学": [40, 50], "英语": [70, 80]},
        "2024-2": {"学号": [2401, 2402], "数学": [65, None], "物理": [20, 90]},
        "学分": {"课程名称": ["数学", "物理"], "学分": [5, 3]},
    }
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        for name, columns in sheets.items():
            pl.DataFrame(columns).write_excel(book, name)
    assert owed(Upload("t.xlsx", file.getvalue())) == {"2401": (1, 3), "2402": (1, 5)}


def test_resits_and_credits_may_be_joined():
    resits = pl.DataFrame({"学号": [2401], "课程名称": ["数学"], "补考成绩": [61]})
    credits = pl.DataFrame({"课程名称": ["数学", "英语"], "学分": [5, 2]})
    text = "学号,数学,英语\n02401,40,50\n02402,30,90\n"
    assert owed(text, by="课程", join=[resits, credits]) == {"02401": (1, 2), "02402": (1, 5)}


def test_a_word_that_is_not_understood_is_told_and_can_be_explained():
    text = "ID,Course,Grade\nA1,Art,ZQ\nA2,Art,F\n"
    assert "ZQ" in reducta.caseload(sheet(text)).cautions[0].text()
    assert statuses(text, means={"ZQ": "fail"}) == ["failed", "failed"]


def test_another_scale_is_asked_about():
    text = "ID,Course,Grade\nA1,Art,8\nA2,Art,12\nA3,Art,17\n"
    with pytest.raises(reducta.ReductaError) as error:
        statuses(text)
    assert error.value.setting == "pass_mark"
    assert statuses(text, pass_mark=10) == ["failed", "passed", "passed"]


def test_a_student_who_has_left_is_listed_apart():
    text = "学号,学籍状态,课程,成绩\n2401,退学,数学,10\n2402,在读,数学,50\n"
    frame = reducta.caseload(sheet(text)).to_frame()
    assert frame["rank", "at_risk"].rows() == [(None, False), (1, True)]


def test_a_mistyped_column_is_not_taken_for_a_wide_sheet():
    with pytest.raises(reducta.ReductaError) as error:
        owed(ZHENGFANG, by="课成")
    assert "课程名称" in error.value.choices


def test_namesakes_in_one_class_are_asked_about_or_kept_apart():
    with pytest.raises(reducta.ReductaError) as error:
        owed("姓名,课程,成绩\n王伟,数学,40\n王伟,英语,70\n王伟,数学,90\n王伟,英语,80\n")
    assert error.value.setting == "id"
    wide = "姓名,数学,英语\n王伟,40,70\n王伟,90,80\n"
    assert owed(wide) == {"王伟 #2": (1, None), "王伟 #3": (0, None)}


@pytest.mark.parametrize(
    "text",
    [
        "学号,课程名称,学分,绩点\n2401,数学,5,0\n2401,英语,2,1.5\n",
        "ID,Course,Units Attempted,Units Earned\n2401,Maths,5,0\n2401,Art,2,2\n",
        "学号,不及格课程,学分\n2401,数学,5\n",
    ],
)
def test_a_transcript_without_marks(text):
    assert owed(text, id=text.partition(",")[0]) == {"2401": (1, 5)}


def test_a_cell_may_list_the_failed_courses():
    assert owed("学号,挂科科目\n2401,数学、英语\n2402,无\n") == {"2401": (2, None)}


def test_a_table_that_tells_nothing_is_refused():
    with pytest.raises(reducta.ReductaError, match="neither results"):
        owed("学号,课程名称,学分\n2401,数学,5\n")


@pytest.mark.parametrize(("other", "status"), [("70", "passed"), ("70,25", "failed")])
def test_a_comma_parts_two_sittings_unless_the_column_has_decimals(other, status):
    cells = ["45,72", other, "61", "80", "90", "75"]
    frame = pl.DataFrame({"学号": [f"S{at}" for at in range(6)], "课程": "数学", "成绩": cells})
    assert reducta.caseload(frame).courses["status"][0] == status


def test_a_courses_teacher_is_not_the_students_tutor():
    text = "学号,课程,任课教师,成绩\n2401,数学,钱,50\n2401,英语,孙,70\n"
    assert "tutor" not in reducta.caseload(sheet(text)).students


@pytest.mark.parametrize(("step", "header"), [(1, "Module"), (2, "Module"), (2, "Módulo")])
def test_where_many_marks_would_fail_the_pass_mark_is_asked_for(step, header):
    marks = {
        "Student number": [f"S{at}" for at in range(40)],
        header: "Law",
        "Mark": [min(100, 30 + step * at) for at in range(40)],
    }
    with pytest.raises(reducta.ReductaError) as error:
        reducta.caseload(pl.DataFrame(marks), by=header)
    assert error.value.setting == "pass_mark"
    found = reducta.caseload(pl.DataFrame(marks), by=header, pass_mark=40)
    assert found.students["at_risk"].sum() == 10 / step


@pytest.mark.parametrize("id", ["２４０１", "2401.0", "n/a", "#N/A"])
def test_an_id_that_is_spelled_otherwise_in_one_row(id):
    text = f"学号,姓名,课程,成绩\n2401,甲,数学,40\n{id},甲,数学,70\n2402,乙,数学,50\n"
    assert owed(text) == {"2401": (0, None), "2402": (1, None)}


def test_a_long_table_that_lacks_its_courses_is_not_taken_for_a_wide_one():
    with pytest.raises(reducta.ReductaError) as error:
        owed("学号,平时成绩,期末成绩\n2401,70,40\n2401,80,90\n2401,75,60\n", by="课程名称")
    assert error.value.setting == "by"
