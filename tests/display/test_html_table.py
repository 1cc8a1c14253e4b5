from reducta.display.table import html_table


def test_headers_and_cells_stay_text():
    html = html_table(["<i>"], [["<b>x</b> & y"]], 1)
    assert "<th>&lt;i&gt;</th>" in html
    assert "<td>&lt;b&gt;x&lt;/b&gt; &amp; y</td>" in html
    assert "…" not in html


def test_a_shortened_table_says_so():
    assert "… 1 / 1,200" in html_table(["a"], [[1]], 1200)
