from pathlib import Path

from playwright.sync_api import expect

CASES = Path(__file__).parents[1] / "cases" / "observations"


def opened(visit, path):
    page = visit(viewport={"width": 1000, "height": 500})
    page.set_input_files("input[data-step=group]", path)
    expect(page.locator(".file")).to_contain_text(path.name, timeout=120_000)
    return page


def test_a_scale_is_cut_turned_and_reordered_and_teams_appear_where_asked(visit):
    page = opened(visit, CASES / "no-mild.csv")
    keys, order = page.locator("article .lead"), page.locator("[data-order]")
    apply = page.locator("#scales button")
    page.click("#scales summary")
    expect(order).to_have_value("No < Mild < Moderate < Severe")
    page.select_option("[name='cut:Anxiety']", "Moderate")
    apply.click()
    expect(keys).to_contain_text("Anxiety: Moderate or worse")
    page.select_option("#scales [name='worrying:Anxiety']", label="No")
    apply.click()
    expect(order).to_have_value("Severe < Moderate < Mild < No")
    order.fill("No < Mild < Severe < Moderate")
    page.click("#teams button")
    expect(keys).to_contain_text("Anxiety: Mild or worse")
    expect(page.locator("#teams li")).to_have_count(6)
    expect(page.locator("#teams li").first).to_be_in_viewport()


def test_the_member_panel_hides_no_focused_circle_and_escape_closes_it(visit, examples):
    page = opened(visit, examples / "observations.csv")
    diagram = page.locator("line-diagram").first
    panel, nodes = diagram.locator(".chosen"), diagram.locator(".node").all()
    for node in nodes:
        node.focus()
        for _ in range(2):  # with the last circle's panel open, and then with its own
            circle, box = node.locator("circle").first.bounding_box(), panel.bounding_box()
            assert circle["y"] >= 0 and circle["y"] + circle["height"] <= box["y"]
            page.keyboard.press("Enter")
    expect(panel.locator("dl:visible")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(panel.locator("dl:visible")).to_have_count(0)
    expect(nodes[-1]).to_be_focused()


def test_a_sheet_without_a_header_is_asked_about(visit):
    page = opened(visit, CASES / "no-header.csv")
    expect(page.locator("#layout")).to_have_value("headerless")
    page.locator("button.primary:visible").first.click()
    expect(page.locator(".file")).to_contain_text("24 students")


def test_the_user_says_which_ticks_are_difficulties(visit, tmp_path):
    path = tmp_path / "class.csv"
    path.write_text("Name,Debt,Chess club,Unwashed\nAda,,x,x\nBo,x,,\nCy,,,\n")
    page = opened(visit, path)
    ada = page.locator("article tr", has_text="Ada")
    expect(ada).to_contain_text("Unwashed (other traits: Chess club)")
    page.click("#scales summary")
    page.select_option("#scales [name='worrying:Unwashed']", "neither")
    page.click("#scales button")
    expect(ada).to_contain_text("(other traits: Chess club, Unwashed)")
    expect(page.locator("#scales summary")).to_contain_text("in one column")
    expect(page.locator("#scales [name='worrying:Unwashed']")).to_have_value("neither")
