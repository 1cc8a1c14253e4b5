"""A setting is declared once, and the command line, the page and Python all follow."""

import inspect
import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
from xlsxwriter import Workbook

import reducta
from reducta.cli.app import commands
from reducta.files.source import Upload
from reducta.settings import SETTINGS, answers, settings_of
from reducta.views.export import export
from reducta.views.typed import texts_of, value_of
from reducta.web.entries import Entries

EXAMPLES = Path(__file__).parents[1] / "examples"
CALLS = {
    reducta.learn: "rules",
    reducta.learn_by: "rules",
    reducta.Model.forecast: "predict",
    reducta.Model.predict: "predict",
    reducta.Model.update: "update",
    reducta.watch: "watch",
    reducta.watch_list: "watch",
    reducta.group: "groups",
}
MARKS = pl.read_csv(EXAMPLES / "webct.csv")
TRAITS = pl.read_csv(EXAMPLES / "six-attributes.csv")


def keywords(command):
    return [name for name, each in settings_of(command).items() if each.keyword]


@pytest.mark.parametrize("call", CALLS)
def test_each_setting_is_an_explicit_keyword_with_help(call):
    parameters = inspect.signature(call).parameters
    assert all(each.kind is not each.VAR_KEYWORD for each in parameters.values())
    own = {"self", "source", "by", "lang", *["match"] * (call is reducta.learn)}
    assert set(parameters) - own == set(keywords(CALLS[call]))
    assert all(f"\n{name}\n    " in call.__doc__ for name in keywords(CALLS[call]))


@pytest.mark.parametrize("name", ["outcom", "level"])
def test_a_keyword_that_the_call_does_not_take_is_refused(name):
    with pytest.raises(TypeError, match=rf"learn\(\) got an unexpected .* '{name}'.*pass_mark"):
        reducta.learn(MARKS, **{name: 1})


def test_no_command_has_two_settings_of_one_name_and_every_command_exists():
    pairs = [(command, each.name) for each in SETTINGS for command in each.commands.split()]
    assert len(set(pairs)) == len(pairs)
    assert {command for command, _ in pairs} == commands("en").commands.keys()


def two_sheets(frame):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        frame.write_excel(book, "A")
        frame.write_excel(book, "B")
    return Upload("two.xlsx", file.getvalue())


def cases(frame):
    """For each setting: a source, and a value that must change what is found in it."""
    key, first, *_ = frame.columns
    found = {
        "ignore": (frame, [first]),
        "id": (frame.with_columns(Seat="s" + pl.col(key).cast(str)).reverse(), "Seat"),
        "use": (frame.with_columns(Remarks=pl.int_range(pl.len()) % 2), ["Remarks"]),
        "sheet": (two_sheets(frame), "B"),
        "encoding": (Upload("a.csv", frame.write_csv().encode("utf-32-le")), "utf-32-le"),
    }
    if "Final" not in frame.columns:
        return found | {
            "team_size": (frame, 2),
            "threshold": (frame.with_columns(extra=pl.int_range(pl.len()) / 10), 0.1),
            "limit": (frame, 2),
            "outcome": (frame.rename({"a": "Failed"}), "Failed"),
            "fail": (frame.with_columns(Result=pl.col.a + 7), ["7"]),
            "pass_mark": (frame.with_columns(Final=50 + 40 * pl.col.a), "45"),
            "fail_from": (frame.with_columns(Final=50 + 40 * pl.col.a), 70),
            "join": (frame, [frame.select(key, Failed="a")]),
            "namesakes": (frame.with_columns(Name=pl.Series([*"AABCDE"]) + "nn Li"), "unknown"),
            "out_of": (frame.with_columns(Final=70 + 25 * pl.col.a), {"Final": 150}),
            "means": (frame.with_columns(Final=70 + 25 * pl.col.a), {"70": "missed"}),
            "layout": (frame, "columns"),
            "crosses": (frame.with_columns(g=pl.Series([*"✓xxx", None, None])), "noes"),
            "worrying": (frame, {"a": "low"}),
            "answers": (frame, {"a": "1 < 0"}),
            "cut": (frame.with_columns(g=pl.int_range(pl.len()) % 4), {"g": "1"}),
            "method": (frame, "classes"),
        }
    long = frame.unpivot(index=[key, "Final"], variable_name="Assessment", value_name="Score")
    coded = frame.with_columns(Final=pl.when(pl.col.Final < 60).then(7).otherwise(9))
    lessons = {
        f"{day}/9/2026": pl.when(pl.col.Quiz1 < 5 * day).then(0).otherwise(1) for day in (1, 13)
    }
    register = frame.select(key, **lessons).hstack(frame.drop(key))
    twins = frame.with_columns(Name="Pupil " + pl.int_range(pl.len()).clip(1).cast(str))
    return found | {
        "join": (frame, [register.select(key, *lessons)]),
        "start": (register, "2026-08-31"),
        "as_of": (register, "2026-09-02"),
        "date_order": (register.rename({"13/9/2026": "8/9/2026"}), "dmy"),
        "namesakes": (twins, "unknown"),
        "id": (frame.with_columns(Seat=pl.col(key), **{key: pl.lit("same")}), "Seat"),
        "outcome": (frame.rename({"Final": "Zed"}), "Zed"),
        "fail": (coded, ["7"]),
        "pass_mark": (frame, "70%"),
        "fail_from": (frame, 90),
        "shift": (frame.with_columns(pl.col("^Quiz.$") * 0.4), "keep"),
        "means": (frame.with_columns(pl.col.Quiz5.cast(str).replace("70", "WU")), {"WU": "70"}),
        "name": (frame.with_columns(Called=pl.lit("Ann"), Name=pl.col.Final), "Called"),
        "out_of": (frame, {"Quiz5": 150}),
        "until": (frame, "Quiz3"),
        "chapter": (frame, {"Quiz5": "Loops"}),
        "order": (frame, ["Quiz6", "Quiz5"]),
        "assessment": (long.rename({"Assessment": "Thing"}), "Thing"),
        "mark": (long.with_columns(Got=(pl.col.Score + 5).clip(0, 100)), "Got"),
        "attempts": (pl.concat([long, long.with_columns((pl.col.Score - 5).clip(0))]), "last"),
        "outcomes": (frame.drop("Final"), frame.select(key, "Final")),
        "method": (frame, "wzy"),
        **{
            name: (frame.with_columns(Zed=pl.lit("zed@example.org")), "Zed")
            for name in ("email", "section", "tutor")
        },
        "level": (frame, 0.01),
        "top": (frame, 1),
        "replace": (frame, 0),
        "blanks": (
            frame.with_columns(Quiz5=pl.when(pl.int_range(pl.len()) != 9).then("Quiz5")),
            "unmarked",
        ),
        "match": (frame.rename({"Quiz4": "Zed"}), {"Quiz4": "Zed"}),
    }


@pytest.mark.parametrize("command", ["rules", "predict", "update", "watch", "groups"])
def test_every_setting_of_a_command_has_an_effect_and_survives_json_and_typing(command):
    model = reducta.learn(MARKS[::2], method="dla")
    run = {
        "rules": lambda source, **given: (
            reducta.learn(source, **{"method": "dla", **given}).findings
        ),
        "predict": lambda source, **given: model.forecast(source, **{"until": "Quiz5", **given}),
        "update": lambda source, **given: model.update(source, **given).findings,
        "watch": lambda source, **given: reducta.watch_list(source, **{"until": "Quiz5", **given}),
        "groups": reducta.group,
    }[command]
    known = cases(TRAITS if command == "groups" else MARKS)
    for name in sorted(set(keywords(command)) - {"course", "roster"}):  # see test_following.py
        (source, value), setting = known[name], settings_of(command)[name]
        also = {"join": source.select("Name", Lab=70)} if name == "namesakes" else {}
        also |= {"outcome": "Final"} if command == "groups" and name in ("out_of", "means") else {}
        try:
            without = export(run(source, **also), ".json")
        except reducta.ReductaError:
            without = None
        assert export(run(source, **also, **{name: value}), ".json") != without, name
        if setting.metavar != "FILE":
            kept = answers(command, {name: value})
            assert (
                answers(command, json.loads(json.dumps(kept)))
                == kept
                == {name: setting.checked(value)}
            )
            assert answers(command, Entries().filled(setting, value).keywords([setting])) == kept
            assert value_of(setting, texts_of(setting, value)) == kept[name]


TRIAL = """
import inspect, json, reducta
from commands import refused, run
from reducta.files.source import Upload
from reducta.school.reading.open import Request
from reducta.settings import answers
from reducta.web.desks import Desk
from reducta.web.entries import Entries
from reducta.web.screens import settings_form

def logic(request, options, *_, **__):
    raise reducta.ReductaError(reducta.Message("common.both", first="got", second=[options.lift]))

Request.__init__ = logic
assert "lift" in inspect.signature(reducta.learn).parameters
assert "Points to add." in reducta.learn.__doc__ and "Points to add." in run("rules", "--help")
assert "--lift" not in run("update", "--help")
assert "got and 2.5" in refused("rules", "a.csv", "--lift", "2,5")
assert json.dumps(answers("rules", {"lift": 2.5})) == '{"lift": 2.5}'
desk = Desk()
desk.take("learn", Upload("a.csv", b"Id,Quiz,Final\\n1,50,60\\n2,70,80\\n3,20,30\\n"))
assert 'name="lift"' in settings_form(desk, "learn", "en")
desk.adjust("learn", Entries.parse(b"lift=3"))
assert "got and 3.0" in settings_form(desk, "learn", "en")
"""


def test_a_new_reading_option_needs_only_its_declaration_its_logic_and_its_words(tmp_path):
    copy = tmp_path / "reducta"
    shutil.copytree(
        Path(reducta.__file__).parent, copy, ignore=shutil.ignore_patterns("*.nbc", "*.nbi")
    )
    source = (copy / "settings.py").read_text(encoding="utf-8")
    declaration = '    lift: float | None = _reading("rules", "N")\n'
    (copy / "settings.py").write_text(
        source.replace("    sheet: ", declaration + "    sheet: "), "utf-8"
    )
    for file, key, words in [
        ("help", "option_lift", "Points to add."),
        ("form", "lift", "Lift"),
    ]:
        with (copy / "messages" / f"{file}.toml").open("a", encoding="utf-8") as stream:
            stream.write(f'\n[{key}]\nen = "{words}"\nzh = "加分"\n')
    path = os.pathsep.join([str(tmp_path), str(Path(__file__).parent)])
    command = [sys.executable, "-c", TRIAL]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
