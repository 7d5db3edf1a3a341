"""Themes, screens, touch, keyboard, accessibility and weight."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend/node_modules/axe-core/axe.min.js"


def violations(lab):
    lab.page.evaluate(f"() => {{ if (!window.axe) {{ {AXE.read_text()} }} }}")
    found = lab.page.evaluate("axe.run().then(result => result.violations)")
    return [(rule["id"], node["html"]) for rule in found for node in rule["nodes"]]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing(new_lab, scheme):
    lab = new_lab(color_scheme=scheme, reduced_motion="reduce").open()
    for title in ("More settings", "Schedule", "Update rule", "Result"):
        lab.unfold(title)
    lab.enter("Learning rate", 1)
    assert violations(lab) == []
    lab.press("Problem", "Meshgrid", "Edit points", "Loss as a table", "Share")
    assert violations(lab) == []
    lab.page.keyboard.press("Escape")
    for opener in (lab.page.locator("button.problem"), lab.button("Your data")):
        opener.click()
        assert violations(lab.settle()) == []
        lab.page.keyboard.press("Escape")


def test_theme_and_projector_mode_reach_the_charts_and_are_remembered(lab):
    light, thin = lab.picture("landscape", "ground"), len(lab.ink("landscape", "trails"))
    lab.press("Dark theme")
    assert lab.picture("landscape", "ground") != light
    lab.press("Projector mode")
    lab.page.reload()
    assert len(lab.settle().ink("landscape", "trails")) > thin
    expect(lab.button("Dark theme")).to_have_attribute("aria-pressed", "true")
    expect(lab.page.locator("#transport")).to_be_in_viewport(ratio=1)


def test_a_phone_is_sharp_and_works_by_touch(new_lab):
    size = {"width": 390, "height": 844}
    lab = new_lab(viewport=size, device_scale_factor=2, has_touch=True, is_mobile=True).open()
    assert lab.page.evaluate("document.documentElement.scrollWidth") == 390
    ratio = lab.page.locator("canvas").first.evaluate("c => c.width / c.clientWidth")
    assert ratio == pytest.approx(2, abs=0.01)
    session = lab.page.context.new_cdp_session(lab.page)

    def swipe(*fingers):
        places = [[lab.on_screen("landscape", *point) for point in path] for path in fingers]
        for kind, points in zip(
            ("touchStart", "touchMove"), zip(*places, strict=True), strict=True
        ):
            touches = [{"x": x, "y": y, "id": k} for k, (x, y) in enumerate(points)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        lab.settle()

    swipe([(-9, -9), (10, 10)])
    assert lab.last_runs()["start"] == pytest.approx([10, 10], abs=0.3)
    swipe([(0, 0), (-5, 0)], [(5, 0), (10, 0)])
    assert lab.sent("grid")[-1]["x"]["max"] < 12
    lab.page.get_by_role("slider", name="Learning rate").tap()
    expect(lab.page.locator("#landscape .plot")).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize(("width", "rows"), [(390, 2), (900, 1), (1250, 1)])
def test_the_header_holds_all_its_controls(new_lab, width, rows):
    lab = new_lab(viewport={"width": width, "height": 800}).open()
    boxes = [
        part.bounding_box() for part in lab.page.locator("#header :is(button, a):visible").all()
    ]
    assert len({round((box["y"] + box["height"] / 2) / 10) for box in boxes}) == rows
    assert max(box["x"] + box["width"] for box in boxes) <= width
    title = lab.page.locator("button.problem b")
    assert title.evaluate("words => words.scrollWidth <= words.clientWidth")


def test_the_keyboard_moves_the_cursor_the_start_the_window_and_sliders(lab):
    for key in ("Home", "ArrowRight", "ArrowRight"):
        lab.page.keyboard.press(key)
    lab.says("#clock", "step 2 /")
    lab.page.keyboard.press("Space")
    expect(lab.button("Pause")).to_be_visible()
    lab.page.keyboard.press("Space")
    lab.page.locator("#landscape .plot").press("ArrowLeft")
    assert lab.settle().sent("grid")[-1]["x"]["min"] < -10
    lab.page.keyboard.press("Tab")
    lab.page.keyboard.press("ArrowUp")
    assert lab.settle().last_runs()["start"][1] > -9
    lab.page.get_by_role("slider", name="Steps").press("ArrowRight")
    expect(lab.box("Steps")).to_have_value("51")


def test_every_chart_has_a_sentence_and_a_table(lab):
    for view, fact in {"Landscape": "3.286, 1.686", "Fit": "3.286 x", "Loss": "33.73"}.items():
        card = lab.page.get_by_role("region", name=view, exact=True)
        assert fact in card.get_by_role("img").get_attribute("aria-label")
        lab.press(f"{view} as a table")
        assert card.get_by_role("row").count() > 10


def test_reduced_motion_plays_in_still_pictures(new_lab):
    lab = new_lab(reduced_motion="reduce")
    lab.page.clock.install()
    lab.open()
    lab.page.clock.pause_at(lab.page.evaluate("Date.now()") / 1000 + 60)
    lab.button("Play").dispatch_event("click")
    lab.page.clock.run_for(400)
    lab.says("#clock", "step 0 /")
    lab.page.clock.run_for(200)
    lab.says("#clock", "step 10 /")


def test_without_webgl_a_message_stands_in_for_3d(blank):
    blank.page.add_init_script("""
      const { getContext } = HTMLCanvasElement.prototype;
      HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
        return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
      };""")
    blank.open().press("3D")
    blank.says("#surface", "needs WebGL")


def test_the_first_view_needs_under_150_kb_of_script(lab):
    scripts = [request for request in lab.requests if request.resource_type == "script"]
    assert 0 < sum(request.sizes()["responseBodySize"] for request in scripts) < 150_000


def test_the_api_explorer_works_offline(blank):
    blank.page.goto(f"{blank.origin}/docs")
    blank.page.get_by_text("/api/health", exact=True).click()
    blank.button("Execute").click()
    blank.says(".live-responses-table", '"ok"')
