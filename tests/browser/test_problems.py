"""The gallery, typed formulas, curves, classes and slices."""

import math

import pytest
from playwright.sync_api import expect

BATCH = [{"type": "bgd"}]
CLASSES = {"type": "logistic", "data": {"source": "classes"}}


def pick(lab, title):
    lab.page.locator("button.problem").click()
    lab.page.get_by_role("dialog").get_by_role("button", name=title, exact=True).click()
    lab.settle()


def test_the_gallery_has_a_picture_of_every_problem(lab, api):
    lab.page.locator("button.problem").click()
    lab.settle()
    pictures = lab.page.locator(".tile canvas").evaluate_all("all => all.map(c => c.toDataURL())")
    assert len(set(pictures)) == len(api.get("/api/catalog").json()["gallery"])


def test_changing_the_problem_lands_on_a_finished_sensible_picture(lab):
    lab.press("Go to the start")
    for title in ("Goldstein-Price", "Exponential decay", "Plane"):
        pick(lab, title)
        lab.says("button.problem", title)
        lab.says("#clock", "200 / 200")
        assert "start" in lab.words("landscape")
        assert lab.ink("landscape", "trails")
        assert "Diverging" not in lab.page.inner_text(".runs")
    assert "predicted y" in lab.words("fit")


def test_a_typed_formula_is_drawn_and_its_error_points_at_the_character(lab):
    lab.expected_errors.append("422")
    pick(lab, "Your formula")
    expect(lab.box("Loss formula")).to_be_focused()
    lab.box("Loss formula").fill("(p - 1)^2 + 2q^2")
    assert {"p", "q"} <= {label["words"] for label in lab.settle().labels("landscape")}
    lab.box("Loss formula").fill("p^2 + $ + q")
    expect(lab.page.locator(".fault mark")).to_have_text("$")


def test_the_landscape_is_blank_outside_the_domain(blank):
    window = {"x": [-4, 4], "y": [-4, 4]}
    problem = {"type": "surface", "formula": "sqrt(x) + y^2"}
    lab = blank.open(problem=problem, optimizers=BATCH, view={"window": window})
    alpha = "(c, [x, y]) => c.getContext('2d').getImageData(x, y, 1, 1).data[3]"
    ground = lab.page.locator("#landscape canvas.ground")
    seen = [ground.evaluate(alpha, list(lab.pixel_of("landscape", x, 1))) for x in (-2, 2)]
    assert seen == [0, 255]


def test_one_variable_is_a_curve_with_its_tangent(blank):
    lab = blank.open(
        problem={"type": "surface", "formula": "x^2"},
        start=[2],
        optimizers=BATCH,
        view={"time": 0, "window": {"x": [-3, 3], "y": [0, 1]}},
    )
    assert "slope ≈ 4" in lab.words("landscape")
    assert lab.has_ink_at("landscape", "ground", (-1.5, 2.25), "point")
    assert lab.has_ink_at("landscape", "marks", (1.3, 1.2), "ink", within=4)


def test_a_curve_is_drawn_from_its_formula(blank):
    problem = {"type": "curve", "data": {"source": "sine"}, "model": "a*sin(b*x) - x/4"}
    lab = blank.open(problem=problem, start=[1, 2], optimizers=BATCH, view={"time": 0})
    assert all(lab.has_ink_at("fit", "marks", (x, math.sin(2 * x) - x / 4)) for x in (-3, 0.5, 2))


def test_the_page_evaluates_every_function_as_the_server_does(blank, api, run):
    calls = {"min": "min(x, 0.2)", "max": "max(x, 0.2)", "acosh": "acosh(x + 1)"}
    functions = api.get("/api/catalog").json()["functions"]
    model = "a*(" + "+".join(calls.get(name, f"{name}(x)") for name in functions) + ")"
    problem = {"type": "curve", "data": {"source": "inline", "x": [0.4], "y": [0]}, "model": model}
    lab = blank.open(problem=problem, start=[1], optimizers=BATCH, view={"time": 0})
    lab.press("Fit as a table")
    predicted = float(lab.page.locator("#fit td").last.inner_text())
    loss = run(BATCH[0], problem=problem, start=[1])["trajectory"]["loss"][0]
    assert predicted == pytest.approx(math.sqrt(loss), rel=1e-4)


def test_the_decision_boundary_is_drawn_in_the_datas_own_units(blank, run):
    problem = CLASSES | {"standardize": True}
    lab = blank.open(problem=problem, optimizers=BATCH)
    first, second, intercept = run(BATCH[0], problem=problem)["final"]["original_params"]
    assert all(
        lab.has_ink_at("fit", "marks", (x, -(first * x + intercept) / second)) for x in (0, 1)
    )


def test_a_slice_says_how_much_lies_off_it(blank, post):
    lab = blank.open(problem=CLASSES, optimizers=BATCH, view={"axes": [0, 1]})

    def share(plane):
        reply = post("runs", problem=CLASSES, optimizers=BATCH, slice=plane)
        return pytest.approx(100 * reply["slice"]["off_plane"], rel=0.06, abs=0.06)

    def told():
        return float(lab.page.inner_text("#landscape .caption b").rstrip("%"))

    assert told() == share([0, 1])
    lab.choose("Parameter up", "intercept")
    assert told() == share([0, 2])
    assert "intercept" in lab.words("landscape")
    lab.press("Best plane")
    assert told() == share("principal")
    assert len(lab.sent("grid")[-1]["x"]["direction"]) == 3
    assert lab.ink("landscape", "trails")


def test_a_landscape_from_a_sample_says_so(blank):
    problem = {"type": "logistic", "data": {"source": "classes", "rows": 5000}}
    lab = blank.open(problem=problem, optimizers=[{"type": "bgd", "steps": 3}])
    lab.says("#landscape .caption", "of 5,000 rows")


def test_data_sliders_move_the_landscape(lab):
    lab.press("Problem")
    lab.enter("Noise", 0)
    assert "y = 3 x + 2" in lab.words("fit")
