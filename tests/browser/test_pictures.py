"""What the charts draw, checked pixel by pixel against the API's own numbers."""

import re

import pytest
from playwright.sync_api import expect

BATCH = {"type": "bgd", "lr": 0.1, "steps": 50}
MINI_BATCH = {"type": "mbgd", "lr": 0.01, "batch_size": 5, "steps": 40}


def test_opens_on_a_finished_comparison_that_fits_the_screen(lab):
    for style in range(4):
        assert lab.ink("landscape", "trails", f"run-{style}")
        assert lab.ink("loss", "trails", f"run-{style}")
    assert "y = 3.286 x + 1.686" in lab.words("fit")
    for label in ("slope", "intercept", "loss", "start", "optimum", "loss 33.73"):
        assert label in lab.words("landscape")
    assert lab.ink("landscape", "ground", "valley")
    assert lab.ink("landscape", "ground", "peak")
    expect(lab.page.locator("#transport")).to_be_in_viewport(ratio=1)
    assert lab.page.evaluate("document.documentElement.scrollHeight") == 768


def test_path_and_line_lie_where_the_axes_say(blank, run):
    lab = blank.open(optimizers=[BATCH], view={"time": 3})
    points = run(BATCH)["trajectory"]["params"]
    assert all(lab.has_ink_at("landscape", "trails", point) for point in points[1:4])
    assert not lab.has_ink_at("landscape", "trails", points[-1])
    slope, intercept = points[3]
    assert all(lab.has_ink_at("fit", "marks", (x, slope * x + intercept)) for x in (-2, 3))


def test_the_current_batch_is_lit(blank, run, post):
    lab = blank.open(optimizers=[MINI_BATCH], view={"time": 2})
    rows = run(MINI_BATCH, record=["batch"])["trajectory"]["batch"]
    data = post("problem")["points"]

    def lit(row):
        return lab.has_ink_at("fit", "marks", (data["x"][row][0], data["y"][row]))

    assert all(map(lit, rows[2]))
    assert not all(map(lit, rows[3]))


def test_one_transport_moves_every_view_without_a_request(lab):
    def pictures():
        return [lab.picture(view, "marks") for view in ("landscape", "fit", "loss")]

    def calls():
        return [request for request in lab.requests if request.resource_type == "fetch"]

    asked, finished = calls(), pictures()
    lab.press("Go to the start", "Step forward", "Step forward", "Step back")
    lab.says("#clock", "step 1 /")
    assert all(now != before for now, before in zip(pictures(), finished, strict=True))
    lab.page.get_by_role("slider", name="Time").fill("150")
    lab.choose("Speed", "4×")
    lab.press("Play")
    lab.says("#clock", "step 200 /")
    lab.settle()
    assert pictures() == finished
    assert calls() == asked


def test_playback_repaints_neither_the_ground_nor_the_path_so_far(blank):
    runs = [{"type": "sgd", "steps": 10_000, "seed": seed} for seed in range(8)]
    lab = blank.open(optimizers=runs, view={"time": 0})
    repaints = lab.page.evaluate("""async () => {
      const count = () => [...document.querySelectorAll("#landscape canvas")].map((c) => c.clears);
      const before = count();
      document.querySelector("[aria-label=Play]").click();
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
      return count().map((after, sheet) => after - before[sheet]);
    }""")
    assert repaints[:2] == [0, 0]
    assert repaints[2] >= 3
    assert lab.ink("landscape", "trails")


def test_dragging_the_start_moves_the_runs(lab):
    lab.drag("landscape", (-9, -9), (10, 10))
    assert lab.last_runs()["start"] == pytest.approx([10, 10], abs=0.1)
    assert lab.has_ink_at("landscape", "trails", (10, 10))


def test_pan_and_zoom_fetch_a_fresh_grid(lab):
    lab.drag("landscape", (10, 10), (5, 10))
    panned = lab.sent("grid")[-1]["x"]
    assert (panned["min"], panned["max"]) == pytest.approx((-5, 20), abs=0.1)
    with lab.page.expect_request("**/api/grid"):
        lab.page.mouse.wheel(0, -500)
    zoomed = lab.settle().sent("grid")[-1]["x"]
    assert zoomed["max"] - zoomed["min"] < 15
    lab.press("Reset the window")
    assert lab.sent("grid")[-1]["x"]["min"] == -10


def test_hover_tells_coordinates_and_loss(blank):
    lab = blank.open(problem={"type": "surface", "name": "bowl"}, optimizers=[{"type": "bgd"}])
    lab.page.mouse.move(*lab.on_screen("landscape", 3, -4))
    told = lab.page.locator(".tooltip").inner_text().replace("−", "-")
    numbers = [float(number) for number in re.findall(r"-?[\d.]+", told)]
    assert numbers == pytest.approx([3, -4, 25], rel=0.02)


def test_meshgrid_shows_the_points_that_were_sampled(lab):
    smooth = lab.picture("landscape", "ground")
    lab.press("Meshgrid")
    assert lab.sent("grid")[-1]["x"]["count"] == 26
    lab.says("#landscape .caption", "26 × 26")
    assert lab.picture("landscape", "ground") != smooth
    x, y = lab.pixel_of("landscape", 3, 2)
    red = "(c, [x, y]) => c.getContext('2d').getImageData(x, y, 1, 1).data[0]"
    ground = lab.page.locator("#landscape canvas.ground")
    assert ground.evaluate(red, [x, y]) < 180 < ground.evaluate(red, [x + 8, y + 8])


def test_loss_against_steps_or_epochs_on_any_scale(lab):
    curves = {lab.picture("loss", "trails")}
    for name in ("Linear", "Gap", "Epochs"):
        lab.page.locator("#loss").get_by_role("button", name=name).click()
        curves.add(lab.settle().picture("loss", "trails"))
    assert len(curves) == 4
    lab.says("#clock", "epoch 50 / 50")


def test_an_overflow_still_draws_and_is_marked(blank):
    lab = blank.open(optimizers=[{"type": "bgd", "lr": 1, "steps": 200}])
    assert "Batch is off the chart" in lab.words("landscape")
    assert lab.ink("landscape", "trails")
    assert lab.ink("loss", "trails")
    shown = lab.page.inner_text("body") + "".join(map(lab.words, ("landscape", "fit", "loss")))
    assert not re.search("NaN|Infinity|undefined", shown)


def test_3d_has_a_surface_and_paths_that_orbit_and_zoom(lab):
    lab.press("3D")
    painted = """() => {
      const canvas = document.querySelector("#surface canvas.ground");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.filter((value, k) => k % 4 === 3 && value === 255).length > data.length / 32;
    }"""
    lab.until(painted)
    paths = [lab.ink("surface", "trails")]
    lab.page.mouse.move(600, 400)
    lab.page.mouse.down()
    lab.page.mouse.move(660, 420)
    lab.page.mouse.up()
    paths.append(lab.settle().ink("surface", "trails"))
    lab.page.locator("#surface .plot").press("+")
    paths.append(lab.settle().ink("surface", "trails"))
    assert paths[0]
    assert paths[0] != paths[1]
    assert len(paths[2]) > len(paths[1])


def test_epochs_move_a_curve_even_where_the_axis_stays(blank):
    lab = blank.open(optimizers=[BATCH, MINI_BATCH])
    by_step = lab.ink("loss", "trails", "run-1")
    lab.page.locator("#loss").get_by_role("button", name="Epochs").click()
    assert max(lab.settle().ink("loss", "trails", "run-1"))[0] < max(by_step)[0] - 100
