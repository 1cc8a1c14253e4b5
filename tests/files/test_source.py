import pytest

from reducta.errors import LimitError, ReductaError
from reducta.files import source
from reducta.files.source import Upload, read_bytes, read_text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("animal;a;b;c\np;√;×;√\nq;×;√;×\n", "utf-8"),
        ("学号,焦虑,逃课\n1,√,×\n2,×,√\n3,√,√\n", "gbk"),
        ("Name,a,b\nAnn,√,\nBob,,√\n", "gbk"),
        ("學號,測驗1,期末成績\n1,80,70\n", "big5"),
        ("Name,Quiz\nRenée Müller,80\nJosé Peña,70\n", "cp1252"),
        *[("姓名\t测验\n张伟\t80\n", name) for name in ("utf-8-sig", "utf-16", "utf-16-le")],
        ("Name,Quiz\nAnn,80\nBob,70\n", "utf-16-le"),
        ("Name,Quiz\n王伟,80\n李娜,75\n", "gbk"),
        ("Name,Quiz\n陳大文,80\n林志明,75\n", "big5"),
        pytest.param("学号,测验,期末\n" + "1,80,70\n" * 3000, "gbk", id="only the header"),
        pytest.param("id,Quiz\n" + "1,80\n" * 3000 + "2,缺考\n", "gbk", id="one late word"),
        pytest.param("id,shy\n" + "1,√\n" * 300, "gbk", id="only ticks"),
    ],
)
def test_usual_encodings_need_no_option(text, encoding):
    assert read_text(Upload("a.csv", text.encode(encoding))) == text


def test_a_named_encoding_is_obeyed_or_refused():
    file = Upload("a.csv", "Имя".encode("cp1251"))
    assert read_text(file, "cp1251") == "Имя"
    for encoding in ("utf-8", "no-such", "hex"):
        with pytest.raises(ReductaError, match="`encoding`"):
            read_text(file, encoding)


def test_missing_files_and_folders_are_named(tmp_path):
    with pytest.raises(ReductaError, match=r"no file .*gone\.csv"):
        read_bytes(tmp_path / "gone.csv")
    with pytest.raises(ReductaError, match="Cannot read"):
        read_bytes(tmp_path)


def test_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 4)
    (tmp_path / "a").write_bytes(b"12345")
    assert read_bytes(Upload("a", b"1234")) == b"1234"
    for file in (tmp_path / "a", Upload("a", b"12345")):
        with pytest.raises(LimitError):
            read_bytes(file)


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        ("佐藤 翔太,鈴木 花子,高橋 直樹", "cp932"),
        ("Νίκος Παππάς,Ελένη Γεωργίου", "cp1253"),
        ("Ayşe Yılmaz,Çağrı Doğan,Işıl Şahin,Barış Aydın", "cp1254"),
    ],
)
def test_rarer_code_pages_are_not_taken_for_the_usual_ones(names, encoding):
    text = "Name,Quiz\n" + "".join(f"{name},80\n" for name in names.split(","))
    assert read_text(Upload("a.csv", text.encode(encoding))) == text


def test_the_first_name_beyond_ascii_may_come_late():
    text = "Name,Quiz\n" + "Ann,80\n" * 200_000 + "王伟,80\n李娜,75\n"
    assert read_text(Upload("a.csv", text.encode("gbk"))) == text


@pytest.mark.parametrize(
    ("names", "encoding"),
    [("José Müller Peña Zoë Benoît Nicolò", "cp1252"), ("王伟 张伟 刘洋 陈静 张丽", "gbk")],
)
def test_one_name_in_a_common_code_page_is_read(names, encoding):
    for name in names.split():
        text = f"Name,Quiz\nAnn,70\n{name},80\n"
        assert read_text(Upload("a.csv", text.encode(encoding))) == text
