"""Uploads, and points edited by hand."""

import pytest
from playwright.sync_api import expect

# price = 3·area + 50, in units that plain descent cannot handle unscaled.
AREAS = range(1000, 3000, 100)
HOUSES = "town;area;price\n" + "".join(f"<b>A</b>;{a},5;{3 * a + 51},5\n" for a in AREAS)
POINTS = {"type": "linear", "data": {"source": "inline", "x": [0, 2, 4], "y": [0, 4, 8]}}


def choose_file(lab, text):
    lab.press("Your data")
    with lab.page.expect_file_chooser() as chooser:
        lab.button("Choose a file…").click()
    chooser.value.set_files({"name": "t.csv", "mimeType": "text/csv", "buffer": text.encode()})


def test_an_upload_is_previewed_standardized_and_answered_in_its_own_units(lab):
    choose_file(lab, HOUSES)
    lab.says("dialog[open]", "20 rows")
    lab.says("dialog[open]", "will be standardized")
    lab.says("dialog[open] td >> nth=0", "<b>A</b>")
    lab.says("[aria-label=Separator] :checked", "Semicolon")
    lab.says("[aria-label='Decimal mark'] :checked", "Comma")
    lab.press("Descend")
    lab.says(".run:first-child", "Converged")
    assert "price = 3 area + 50" in lab.words("fit")
    assert "area (standardized)" in lab.words("landscape")
    lab.unfold("Result")
    expect(lab.page.locator("[aria-label=Result] td:nth-child(2)").first).to_have_text("3")
    lab.press("Raw")
    assert "standardized" not in lab.words("landscape")
    assert "Converged" not in lab.page.inner_text(".run:first-child")


def test_rows_with_a_gap_are_reported(lab):
    choose_file(lab, "size,price\n1,3\n2,NA\n3,7\n4,9\n")
    lab.press("Descend", "Problem")
    lab.says(".panel", "3 rows: price from size")
    lab.says(".panel", "left out")


def test_the_reading_can_be_overridden_and_columns_chosen(lab):
    choose_file(lab, "1,2,3\n2,1,5\n3,7,4\n4,4,9\n")
    lab.says("dialog[open]", "4 rows")
    lab.choose("Header", "First row")
    lab.says("dialog[open]", "3 rows")
    lab.choose("Target", "1")
    lab.page.get_by_role("checkbox", name="3").check()
    lab.page.get_by_role("checkbox", name="2").uncheck()
    lab.press("Descend")
    data = lab.last_runs()["problem"]["data"]
    assert (data["features"], data["target"]) == (["3"], "1")
    lab.from_menu("Share", "Copy link")
    lab.says("#notices", "copied")
    link = lab.page.evaluate("navigator.clipboard.readText()")
    lab.page.goto("about:blank")
    lab.page.goto(link)
    lab.settle().press("Problem", "Choose columns…")
    lab.says("dialog[open]", "3 rows")


@pytest.mark.parametrize("gesture", ["drop", "paste"])
def test_a_table_can_be_dropped_or_pasted(lab, gesture):
    lab.page.evaluate(
        """([gesture, text]) => {
          const data = new DataTransfer();
          if (gesture === "drop") data.items.add(new File([text], "cells.tsv"));
          else data.setData("text/plain", text);
          const options = { bubbles: true, dataTransfer: data, clipboardData: data };
          const Kind = gesture === "drop" ? DragEvent : ClipboardEvent;
          document.body.dispatchEvent(new Kind(gesture, options));
        }""",
        [gesture, "hours\tpassed\n1\tno\n2\tyes\n3\tno\n4\tyes\n5\tyes\n"],
    )
    lab.press("Descend")
    assert lab.last_runs()["problem"]["type"] == "logistic"
    assert "1 is yes" in lab.words("fit")


def test_an_upload_shows_progress_and_then_its_refusal(lab):
    lab.expected_errors.append("422")
    held = []
    lab.page.route("**/api/datasets", lambda route: held.append(route))
    with lab.page.expect_request("**/api/datasets"):
        choose_file(lab, "only\nwords\nhere\n")
    expect(lab.page.get_by_role("progressbar")).to_be_visible()
    held[0].continue_()
    expect(lab.page.locator("dialog .fault")).to_be_visible()
    expect(lab.page.get_by_role("progressbar")).to_have_count(0)


def test_points_are_added_dragged_and_deleted_and_the_landscape_follows(blank):
    lab = blank.open(problem=POINTS, optimizers=[{"type": "bgd"}])
    before = lab.picture("landscape", "ground")

    def points():
        data = lab.last_runs()["problem"]["data"]
        return [number for [x], y in zip(data["x"], data["y"], strict=True) for number in (x, y)]

    lab.press("Edit points")
    lab.drag("fit", (1, 6), (1, 6))
    lab.drag("fit", (2, 4), (3, 2))
    assert points() == pytest.approx([0, 0, 3, 2, 4, 8, 1, 6], abs=0.1)
    assert lab.picture("landscape", "ground") != before
    lab.press("Delete point")
    assert points() == pytest.approx([0, 0, 4, 8, 1, 6], abs=0.1)
    for key in ("PageDown", "Delete", "Enter", "ArrowUp"):
        lab.page.locator("#fit .plot").press(key)
        lab.settle()
    assert points()[:-1] == pytest.approx([4, 8, 1, 6, 2], abs=0.15)
    assert 4.1 < points()[-1] < 5, "the new point went up from the centre"


def test_correlated_columns_converge_with_nothing_touched(lab):
    rows = [(k, k + 7 * k % 11) for k in range(60)]
    choose_file(lab, "a,b,y\n" + "".join(f"{a},{b},{5 * a - 4 * b}\n" for a, b in rows))
    lab.press("Descend")
    lab.says("button.problem", "y from a, b")
    lab.says(".run:first-child", "Converged")
