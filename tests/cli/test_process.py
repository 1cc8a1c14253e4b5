"""What only a process of its own can show."""

import json
import re
import signal
import sys
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import numba
import numpy as np
import pytest
from commands import start

import reducta
from reducta.cli.running import supervised
from reducta.cli.screen import Screen

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's signals and devices")


@pytest.fixture
def endless(tmp_path):
    path = tmp_path / "contranominal.cxt"
    reducta.write_context(reducta.Context(~np.eye(40, dtype=bool)), path)
    return path


def test_bad_input_exits_with_2_and_no_traceback():
    process = start("concepts", "absent.cxt")
    out, err = process.communicate()
    assert (process.returncode, out, len(err.splitlines())) == (2, b"", 1)
    assert b"absent.cxt" in err


@linux
def test_progress_is_shown_and_ctrl_c_stops_the_work(endless):
    with start("concepts", endless, "--count", "--limit", 2**41) as process:
        try:
            line = next(line for line in process.stderr if b"Compiling" not in line)
            process.send_signal(signal.SIGINT)
            out, err = process.communicate(timeout=30)
        finally:
            process.kill()
    assert b"concepts" in line and b"\r" not in line
    assert (process.returncode, out, err) == (130, b"", b"")


@linux
def test_serve_prints_its_address_and_stops_on_ctrl_c():
    with start("serve", "--port", "0", "--no-browser", "--lang", "zh") as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", process.stdout.readline().decode())[0]
            with build_opener(ProxyHandler({})).open(address, timeout=30) as page:
                assert b'lang="zh' in page.read()
            process.send_signal(signal.SIGINT)
            err = process.communicate(timeout=30)[1]
        finally:
            process.kill()
    assert (process.returncode, err) == (130, b"")


@linux
@pytest.mark.parametrize("options", [["--json"], []])
def test_a_closed_pipe_is_quiet(endless, options):
    with start("concepts", endless, "--min-support", "38", *options) as process:
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


@linux
def test_a_full_disk_is_an_error(examples):
    with Path("/dev/full").open("wb") as full:
        process = start("concepts", examples / "six-attributes.csv", stdout=full)
        err = process.communicate()[1]
    assert process.returncode == 2
    assert b"No space" in err and b"Traceback" not in err and b"ignored" not in err


@pytest.mark.parametrize("encoding", ["ascii", "gbk"])
def test_a_terminal_that_is_not_utf8(examples, encoding):
    command, env = ("reducts", examples / "observations-zh.csv"), {"PYTHONIOENCODING": encoding}
    text, data = start(*command, "--all", env=env), start(*command, "--json", env=env)
    assert "谈恋爱".encode(encoding, "backslashreplace") in text.communicate()[0]
    assert json.loads(data.communicate()[0].decode("ascii"))["unnecessary"] == ["谈恋爱"]
    assert text.returncode == data.returncode == 0


def test_compiling_is_said_once_and_only_when_it_happens(capsys):
    first, second = numba.njit(lambda: 1), numba.njit(lambda: 2)
    for times in (1, 0):
        supervised(lambda: first() + second(), Screen("en"))
        assert capsys.readouterr().err.count("Compiling") == times
