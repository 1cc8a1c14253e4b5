import io
import re

import pytest
from rich.cells import cell_len

from reducta.views.document import Bullets, Document, Paragraph, Section, Table
from reducta.views.terminal import show


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("TERM", "xterm")


def lines(block, stream=io.StringIO):
    out = stream()
    show(Document("Title", [Section(None, [block])]), "en", out)
    return re.sub(r"\x1b\[[\d;]*m", "", out.getvalue()).splitlines()[2:]


@pytest.mark.parametrize("stream", [io.StringIO, Terminal])
@pytest.mark.parametrize("name", ["[final]", "[/b]", "<b>x</b>", "=1+1", ":smile:", "{a}", "50%"])
def test_text_appears_as_typed(name, stream):
    assert lines(Paragraph(name, "answer"), stream) == [name]
    assert lines(Table([name], [[name]]), stream) == [name, name]


def test_control_characters_are_harmless():
    assert lines(Bullets(["a\x1b[2J\rb\nc\x9b\u202e"])) == [r"- a\x1b[2J b c\x9b\u202e"]


def test_a_piped_sentence_is_one_line():
    assert lines(Paragraph("word " * 99 + "end")) == ["word " * 99 + "end"]


@pytest.mark.parametrize("comma", [", ", "、"])
def test_a_terminal_wraps_between_ids(comma):
    ids = [f"2025-{at:013}" for at in range(9)]
    shown = lines(Bullets([comma.join(ids)]), Terminal)
    assert len(shown) > 1 and max(map(cell_len, shown)) <= 40
    assert re.findall(r"[\d-]{2,}", "\n".join(shown)) == ids


def test_chinese_wraps_and_loses_nothing():
    text = "名学生中（“期末”不及格），有 16 名。" * 9
    shown = lines(Paragraph(text), Terminal)
    assert max(map(cell_len, shown)) <= 40
    assert "".join(shown).replace(" ", "") == text.replace(" ", "")
    assert not any(line[0] in "，。）" for line in shown)


def test_a_long_id_is_never_cut():
    assert "7" * 60 in lines(Table(["Id", "Why"], [["7" * 60, "failed Quiz6"]]), Terminal)


def test_columns_line_up_with_wide_characters():
    table = Table(["Name", "Risk"], [["张三丰", "5%"], ["Ann", "100%"]], numeric=(1,))
    assert lines(table) == ["Name    Risk", "张三丰    5%", "Ann     100%"]
