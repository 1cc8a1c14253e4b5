"""Files that could pass for a many-valued table are read as what they are, or refused."""

import json

import pytest

import reducta
from reducta import Context, ReductaError, read_context, read_table
from reducta.files.source import Upload

POND = Context([[1, 1], [0, 1], [0, 0]], ["duck", "old dog", "fox"], ["can fly", "swims"])
CROSSES = [["duck", "can fly"], ["duck", "swims"], ["old dog", "swims"]]
JSON = json.dumps(
    {"objects": [*POND.objects], "attributes": [*POND.attributes], "incidence": CROSSES}
)
PRINTED = """\
        |can fly swims
--------+--------------
duck    |x       x
old dog |.       x
fox     |.       .
"""


def upload(text):
    return Upload("pond.txt", text.encode())


@pytest.mark.parametrize(
    "text",
    [
        PRINTED,
        "\n" + PRINTED.replace("\n", " \r\n"),
        f"```\n{PRINTED}```",
        f"Here it is:\n\n```json\n{JSON}\n```\nGood luck, all.",
        "```\nB\n\n3\n2\n\nduck\nold dog\nfox\ncan fly\nswims\nXX\n.X\n..\n```\n",
        "| | can fly | swims |\n|---|:-:|---|\n| duck | x | x |\n| old dog | | x |\n| fox | | |\n",
        "+==+\n|name|can fly|swims|\n+==+\n|duck|x|x|\n+--+\n|old dog||x|\n|fox|||\n+--+\n",
        "name|can fly|swims\n----+---+---\nduck|t|t\nold dog|f|t\nfox|f|f\n(3 rows)\n",
        "name,can fly,swims\nduck,○,○\nold dog,×,○\nfox,×,×\n",
        "name,can fly,swims\nduck,●,●\nold dog,○,●\nfox,○,○\n",
    ],
)
def test_one_context_however_it_is_printed(text):
    assert read_context(upload(text)) == POND
    assert reducta.group(upload(text)).trait_counts == {"can fly": 1, "swims": 2}


def test_a_printed_many_valued_context_is_a_table():
    text = "  |size legs \n--+----------\na |big  4    \nb |tiny 2    \n"
    assert read_table(upload(text)).values == (("big", "tiny"), (2, 4))


def test_a_fence_in_a_cell_stays_there():
    text = 'name,note\nAda,"see\n```\ncode\n```\n"\nBo,none\n'
    assert len(read_table(upload(text))) == 2


def test_a_row_of_plus_and_minus_is_no_ruled_line():
    assert len(read_table(upload("a|b|c\n+|-|+\n--|+|-\n++|+|-\n"))) == 3


def test_a_table_of_words_needs_no_header():
    context = read_context(upload("duck,red,big\ndog,blue,big\nfox,red,small\n"))
    assert (context.objects, context.shape) == (("duck", "dog", "fox"), (3, 4))


@pytest.mark.parametrize(
    "text",
    [
        "sky,windy,humid,sail\nsun,windy,dry,no\nsun,calm,humid,yes\n",
        "bird,flies,swims\nowl,flies,\nauk,,swims\n",
        "windy,humid,hot\nwindy,humid,not hot\nnot windy,not humid,hot\n",
        "item,a,b,c\nx1,a,b,a\nx2,b,b,c\n",
    ],
)
def test_a_header_may_share_words_with_its_values(text):
    assert len(read_context(upload(text)).objects) == len(read_table(upload(text))) == 2


@pytest.mark.parametrize("text", ["node,a,b\na,,x\nb,x,\n", "object,1,0,2\na,1,0,1\nb,0,1,0\n"])
def test_a_relation_and_numbered_attributes_keep_their_header(text):
    assert read_context(upload(text)).objects == ("a", "b")


def test_transactions_of_one_size():
    assert read_context(upload("1 2 3\n2 3 10\n1 3 5\n2 4 5\n")).shape == (4, 6)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("milk,bread,eggs\nbread,eggs\nmilk\neggs,bread,tea\n", "first row"),
        ('<ctx>\n<o name="a, b"/>\n<o name="c, d"/>\n</ctx>', "XML"),
        (f"```\n{JSON}\n```\n```\n{JSON}\n```\n", "several"),
        ("legs,coat\n4,fur\n2,down\n6,fur\n", "names or values"),
        ("1 101\n1 102\n2 101\n2 103\n3 102\n3 104\n4 101\n4 104\n", "pairs"),
    ],
)
def test_what_cannot_be_told_is_refused(text, said):
    with pytest.raises(ReductaError, match=said):
        read_context(upload(text))


@pytest.mark.parametrize("column", ["n 3 1 2", "n 2 5 9", "n 2031 1977 2004", "Seat 7 3 12"])
def test_plain_ids_need_no_answer(column):
    header, *ids = column.split()
    text = f"{header},flies\n" + "".join(f"{it},1\n" for it in ids)
    assert list(read_context(upload(text)).objects) == ids
