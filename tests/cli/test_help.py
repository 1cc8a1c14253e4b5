import re
import subprocess
import sys

import pytest
from commands import attempt, refused, run, run_json, start

import reducta
from reducta.cli.app import commands

GROUP = commands("en")


@pytest.fixture(scope="module")
def manual(examples):
    return (examples.parent / "docs" / "commands.md").read_text(encoding="utf-8")


def test_every_command_and_option_is_in_the_manual(manual):
    assert [name for name in GROUP.commands if f"\n## {name}\n" not in manual] == []
    everything = [GROUP, *GROUP.commands.values()]
    flags = {flag for command in everything for each in command.params for flag in each.opts}
    assert {flag for flag in flags if flag.startswith("--")} == set(
        re.findall(r"`(--[a-z-]+)", manual)
    ) - {"--help"}


@pytest.mark.parametrize(
    "command",
    [
        "rules webct.csv",
        "rules webct.csv --method dla --explain",
        "groups observations.csv --method classes",
        "concepts six-attributes.csv",
        "implications six-attributes.csv",
        "reducts six-attributes.csv --all",
    ],
)
def test_every_json_key_is_in_the_manual(manual, examples, command):
    name, file, *options = command.split()
    section = manual.split(f"\n## {name}\n")[1].split("\n## ")[0]
    keys = run_json(name, examples / file, *options)
    assert [key for key in keys if f"`{key}`" not in section] == []


@pytest.mark.parametrize("name", GROUP.commands)
def test_help_has_an_example_in_both_languages(name):
    assert f"Example:\n    reducta {name}" in run(name, "--help")
    assert f"示例：\n    reducta {name}" in run(name, "--help", "--lang=zh")


def test_help_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "reducta", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "typer" in done.stderr
    assert not re.search(r"\| +(numpy|numba|polars|rich|fastapi)$", done.stderr, re.MULTILINE)


def test_version():
    assert run("--version") == f"reducta {reducta.__version__}\n"


def test_the_shell_can_complete_a_command():
    env = {"_REDUCTA_COMPLETE": "complete_bash", "COMP_WORDS": "reducta pre", "COMP_CWORD": "1"}
    assert start(env=env).communicate()[0].split() == [b"predict"]


def test_a_mistyped_option_exits_with_2():
    assert "--outcome" in refused("rules", "marks.csv", "--outcom", "Final")


@pytest.mark.parametrize(
    ("locale", "options", "word"),
    [
        ("zh_CN.UTF-8", [], "错误"),
        ("zh_CN.UTF-8", ["--lang", "en"], "Error"),
        ("de_DE.UTF-8", [], "Error"),
        ("C", ["--lang", "zh"], "错误"),
    ],
)
def test_the_option_or_else_the_locale_chooses_the_language(locale, options, word):
    env = {"LC_ALL": "", "LC_MESSAGES": "", "LANG": locale}
    assert attempt("concepts", "absent.cxt", *options, env=env).err.startswith(word)
