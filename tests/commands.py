"""Run reducta's commands, in this process or in one of their own."""

import csv
import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

import pytest
from python_calamine import CalamineWorkbook

from reducta.cli import main

ENGLISH = {"LC_ALL": "C.UTF-8"}


@dataclass
class Result:
    code: int
    out: str
    err: str


def attempt(*arguments, env=ENGLISH):
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", newline="") for _ in range(2)]
    with (
        patch.dict(os.environ, env),
        redirect_stdout(streams[0]),
        redirect_stderr(streams[1]),
        pytest.raises(SystemExit) as stop,
    ):
        main([str(argument) for argument in arguments])
    return Result(stop.value.code, *(stream.detach().getvalue().decode() for stream in streams))


def run(*arguments):
    """The stdout of a command that must succeed."""
    result = attempt(*arguments)
    assert result.code == 0, result.err
    return result.out


def run_json(*arguments):
    return json.loads(run(*arguments, "--json"), parse_constant=pytest.fail)


def refused(*arguments):
    """The message of a command that must refuse its input."""
    result = attempt(*arguments)
    assert (result.code, result.out) == (2, "")
    return result.err


def start(*arguments, env=(), **streams):
    command = [sys.executable, "-m", "reducta", *map(str, arguments)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
    return subprocess.Popen(command, env={**os.environ, **ENGLISH, **dict(env)}, **streams)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.reader(stream))


def read_sheets(path):
    book = CalamineWorkbook.from_path(path)
    return [
        book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    ]


def write_rows(path, rows):
    with path.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return path
