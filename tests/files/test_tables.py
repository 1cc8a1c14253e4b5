import random
from contextlib import suppress

import pytest
import xlsxwriter

from reducta import ReductaError, read_table
from reducta.files.source import Upload

ARFF = r"""% A comment's apostrophe opens no quote.

@RELATION 'the weather'
@attribute 'sky now' {sun, 'light rain', "it\'s {grey}, 5%"}  % nominal
@ATTRIBUTE heat	REAL
@attribute note string
@attribute day date "yyyy-MM-dd HH:mm"
@attribute go{0,1}
@Data
sun, 21.5, 'a\tb', "2024-01-02 10:00", 1
% between rows
'light rain',?,?,?,0 % after a row
'it\'s {grey}, 5%'	-3e0	x	?	0, {2.5}
{1 4, 4 1}
{}, {3}
"""
HEAD = "@relation r\n@attribute a {x,y}\n@attribute n numeric\n@data\n"


def read(text, name="t.csv", **options):
    return read_table(Upload(name, text.encode()), **options)


def cells(table):
    return [
        [[*values, None][code] for values, code in zip(table.values, row, strict=True)]
        for row in table.codes[table.row_map]
    ]


@pytest.mark.parametrize("name", ["w.ARFF", "w.txt"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_arff(name, end):
    table = read("\ufeff" + ARFF.replace("\n", end), name)
    assert table.attributes == ("sky now", "heat", "note", "day", "go")
    assert cells(table) == [
        ["sun", 21.5, "a\tb", "2024-01-02 10:00", "1"],
        ["light rain", None, None, None, "0"],
        ["it's {grey}, 5%", -3, "x", None, "0"],
        ["sun", 4, None, None, "1"],
        ["sun", 0, None, None, "0"],
    ]
    assert table.weights.tolist() == [1, 1, 2.5, 1, 3]


def test_arff_and_csv_give_one_table(data):
    one, other = (read_table(data / "uci" / name, "Class") for name in ("vote.arff", "vote.csv"))
    assert (one.attributes, one.classes) == (other.attributes, other.classes)
    assert cells(one) == cells(other) and one.weights.tolist() == other.weights.tolist()


def test_soybean_keeps_its_header_and_every_row(data):
    table = read_table(data / "uci" / "soybean.csv", "class")
    header = (data / "uci" / "soybean.csv").read_text().splitlines()[0].split(",")
    assert (list(table.attributes), len(table), len(table.classes)) == (header[:-1], 683, 19)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEAD + "x,1\nz,2", "line 6: “z” does not fit the type declared for “a”"),
        (HEAD + "x,one", "line 5: “one”"),
        (HEAD + "x", "line 5: a row needs"),
        (HEAD + "x,1,2", "line 5: a row needs"),
        (HEAD + "{2 x}", "line 5: a row needs"),
        (HEAD + "{0 x, 0 y}", "line 5: a row needs"),
        (HEAD + "'x,1", "line 5: a quote"),
        (HEAD + "x,1,{-1}", "Weights"),
        (HEAD, "no rows"),
        ("@relation r\n@attribute bag relational\n", "line 2"),
        ("@relation r\n@attribute a real\n", "no “@data”"),
        ("@attribute a real\n@attribute a real\n@data\n1,2", "Two columns"),
    ],
)
def test_bad_arff(text, said):
    with pytest.raises(ReductaError, match=said):
        read(text, "t.arff")


def test_damaged_arff_raises_nothing_else():
    pick, read_well = random.Random(0), 0
    pieces = [*"{}'\"%?,\\ \n\t²٣", "@data", "@attribute", "nan", "1e999", "9" * 30, "''", ""]
    for _ in range(600):
        text = ARFF
        for _ in range(pick.randint(1, 3)):
            at = pick.randrange(len(text))
            text = text[:at] + pick.choice(pieces) + text[at + pick.choice([0, 1, 1, 9]) :]
        with suppress(ReductaError):
            read_well += len(read(text, "t.arff", decision=-1, encoding="utf-8")) > 0
    assert 0 < read_well < 600


@pytest.mark.parametrize(
    ("column", "values"),
    [
        (["10", "9", "?", "", "-1"], (-1, 9, 10)),
        (["1.5", "1.50", "1e1"], (1.5, 10.0)),
        (["1,5", "2", "1,250"], (1.25, 1.5, 2.0)),
        (["1,250", "2"], ("1,250", "2")),
        (["４", "4", "NaN"], (4,)),
        (["e\u0301", "é"], ("é",)),
        (["007", "7"], ("007", "7")),
        (["110101200001010011", "110101200001010012"],) * 2,
        (["2", "5more", "?"], ("2", "5more")),
    ],
)
def test_a_column_of_numbers_becomes_numbers(column, values):
    table = read("a;b\n" + "".join(f"x;{cell}\n" for cell in column))
    assert table.values[1] == tuple(values)
    assert type(table.values[1][0]) is type(values[0])


def test_columns_left_out_and_notes():
    text, notes = "Name,a,^b.*$,d\nAnn,0,1,x\nBob,1,1,y\nCy,1,0,y\nTotal,2,2,\n", []
    table = read(text, decision=3, id="name", ignore=["^b.*$"], on_note=notes.append)
    assert (table.attributes, table.decision, len(table)) == (("a",), "d", 3)
    assert [note.key for note in notes] == ["files.footers"]


def test_likely_slips_are_kept_and_noted():
    notes = []
    table = read("n,gene\n1,Aa\n2,aa\n3,aa\n4,aa\nmany,aa\n5,aa\n", on_note=notes.append)
    assert table.values == (("1", "2", "3", "4", "5", "many"), ("Aa", "aa"))
    assert "“many”" in str(notes[0]) and "“Aa” and “aa”" in str(notes[1])


def measurements(spell):
    return "x;d\n" + "".join(f"{spell(at)};{at > 10}\n" for at in range(1, 21))


@pytest.mark.parametrize("gap", ["n/a", "NULL", "-"])
@pytest.mark.parametrize("form", ["{}", "{}%", "${}"])
def test_units_and_gaps_leave_measurements_numbers(form, gap):
    table = read(measurements(lambda at: gap if at == 5 else form.format(at)), decision="d")
    assert table.values[0] == (*range(1, 5), *range(6, 21))


@pytest.mark.parametrize("odd", ["abs", "1O", "1,234"])
def test_a_slip_among_measurements_is_named(odd):
    text = measurements(lambda at: odd if at == 5 else at)
    with pytest.raises(ReductaError, match=odd):
        read(text, decision="d")
    assert read(text, ignore=["x"]).attributes == ("d",)


def test_numbers_that_are_labels_stay_beside_their_words():
    labels = [*map(str, range(1, 23)), "X", "Y"]
    table = read(
        "chromosome,d\n" + "".join(f"{it},{d}\n" for it in labels for d in "11-1-"), decision="d"
    )
    assert (set(table.values[0]), set(table.classes)) == (set(labels), {"1", "-"})


def test_a_number_with_a_unit_is_not_predicted_as_missing():
    rules = read(measurements(str), decision="d").rules()
    assert rules.predict({"x": ["15", "3"]}).tolist() == ["True", "False"]
    with pytest.raises(ReductaError, match="15 kg"):
        rules.predict({"x": ["15 kg"]})


def test_a_context_file():
    table = read("B\n\n2\n2\n\none\ntwo\na\nb\nXX\nX.\n", "c.cxt")
    assert cells(table) == [[True, True], [True, False]] and table.reduct() == ["b"]


def test_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("Notes").write_string(0, 0, "Nothing here")
        sheet = book.add_worksheet("Data")
        for at, row in enumerate([["legs", "Kind"], [4, "cat"], ["?", "eel"], [2, "hen"]]):
            sheet.write_row(at, 0, row)
    table = read_table(tmp_path / "t.xlsx", "kind", sheet="Data", missing="any")
    assert cells(table) == [[4], [None], [2]]
    assert (table.decision, table.dependency()) == ("Kind", 0)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("a,b\n1,2\n", "t.csv: The table has no column “d”. Choose from: a, b"),
        ("a,d\n1,2\n3,?\n", "t.csv: Data row 2 has no decision"),
        ("a,d\n", "t.csv has no rows"),
    ],
)
def test_bad_tables_name_the_file(text, said):
    with pytest.raises(ReductaError, match=said):
        read(text, decision="d")


def test_a_table_without_a_header_or_with_a_short_one():
    bare, notes = Upload("bare.csv", b"5850.0,3,1\n4000.0,2,1\n3060.0,3,0\n"), []
    assert len(read_table(bare, on_note=notes.append)) == 3 and len(notes) == 1
    assert len(read_table(bare, header=True)) == 2
    assert len(read_table(Upload("words.csv", b"a,x\nb,y\n"), "B", header=False)) == 2
    short = read_table(Upload("r.csv", b"flies,swims\nduck,1,1\ndog,0,1\n"), "swims")
    assert (len(short), short.decision) == (2, "swims")


@pytest.mark.parametrize(
    "text",
    [
        "5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,other\n",
        "Flowers\n\n5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,other\n",
        "1.5,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,other\n",
        "5.1,?,2\n4.9,3.0,1\n7.0,3.2,2\n",
        "low,high,no\nlow,low,no\nhigh,high,yes\n",
        "AAT,0.49,cp\nACE,0.07,cp\nACK,0.59,im\n",
        "bear,1,1\nbass,0,1\nboar,1,0\n",
    ],
)
def test_a_first_row_that_is_like_the_others_is_data(text):
    table = read_table(Upload("uci.data", text.encode()), -1)
    assert (len(table), table.attributes) == (3, ("A", "B"))


@pytest.mark.parametrize(
    "text",
    [
        "1,2,class\n1,1,a\n2,2,b\n",
        "name,1,2\nann,1,1\nbob,2,2\n",
        "name,2021,2020\nann,1,1\nbob,2,2\n",
        "quiz,essay,pass\n1,2,pass\n2,1,fail\n",
        "sky,wind,sail\nsun,2,yes\nsky,wind,sail\nfog,3,no\n",
    ],
)
def test_a_header_that_only_resembles_the_rows_is_kept(text):
    assert read_table(Upload("a.csv", text.encode())).attributes[0] == text.split(",")[0]


def test_a_named_decision_shows_that_there_is_a_header():
    assert len(read_table(Upload("a.csv", b"x,y\nx,x\ny,y\n"), "y")) == 2
