import random
from itertools import combinations
from xml.etree import ElementTree

import pytest

from reducta.display.diagram import Diagram, Node
from reducta.display.layout import Box, arrange

SVG = "{http://www.w3.org/2000/svg}"


def texts(svg):
    return [element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")]


def random_order(rng):
    """The covers of a random family of sets, which need not be connected."""
    sets = list({rng.getrandbits(6) for _ in range(rng.randint(1, 40))})
    below = {(i, j) for i, a in enumerate(sets) for j, b in enumerate(sets) if a != b == a | b}
    between = range(len(sets))
    covers = [(i, j) for i, j in below if not any({(i, k), (k, j)} <= below for k in between)]
    return len(sets), covers


@pytest.mark.parametrize("seed", range(40))
def test_boxes_lie_inside_apart_and_in_order(seed):
    rng = random.Random(seed)
    count, covers = random_order(rng)
    boxes = [Box(rng.randint(24, 140), rng.randint(12, 80), 40) for _ in range(count)]
    layout = arrange(boxes, covers)
    edges = [
        (x - box.width / 2, x + box.width / 2, y - box.above, y + box.below)
        for box, (x, y) in zip(boxes, layout.centres, strict=True)
    ]
    for left, right, top, bottom in edges:
        assert 0 <= left < right <= layout.width and 0 <= top < bottom <= layout.height
    for a, b in combinations(edges, 2):
        assert a[1] <= b[0] or b[1] <= a[0] or a[3] <= b[2] or b[3] <= a[2]
    assert all(layout.centres[lower][1] > layout.centres[upper][1] for lower, upper in covers)
    ends = sorted((layout.centres[upper], layout.centres[lower]) for lower, upper in covers)
    assert sorted((line[0], line[-1]) for line in layout.lines) == ends
    assert layout == arrange(boxes, covers)


@pytest.mark.parametrize("name", ["<b>x</b>", "=1+1", "[final]", "a & b", "学习困难"])
def test_names_appear_as_typed(name):
    node = Node((name,), (name,), (name,), (name,))
    assert texts(Diagram([node], [], 1).svg()) == [name, name, "1"]


def test_control_characters_leave_valid_xml():
    node = Node((), ("a\x00\ud800",), (), ("a\x00\ud800",))
    assert texts(Diagram([node], [], 1).svg())[0] == "a\ufffd\ufffd"


def test_long_labels_wrap_and_many_are_counted():
    students = tuple(f"student {i}" for i in range(10))
    node = Node(students, (), students, ("家庭经济困难且长期需要资助的学生",))
    assert texts(Diagram([node], [], 1).svg()) == [
        *("家庭经济困难且长期需", "要资助的学生", "student 0", "student 1", "+8 more", "10")
    ]


def test_a_partial_diagram_says_so():
    diagram = Diagram([Node((), ())], [], 1200)
    assert texts(diagram.svg())[-1].startswith("Showing 1 of 1,200 concepts")
    assert "1,200 个概念" in texts(diagram.svg("zh"))[-1]
    assert len(texts(Diagram([], [], 5).svg())) == 1
