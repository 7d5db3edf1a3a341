"""The palettes, as readers with each kind of colour blindness see them."""

from itertools import combinations

import numpy as np
import pytest

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
LUMINANCE = [0.2126, 0.7152, 0.0722]
READ = """names => names.map(name => {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  return getComputedStyle(probe).color.match(/\\d+/g).map(Number);
})"""


@pytest.fixture(params=["light", "dark"])
def themed(new_lab, request):
    return new_lab(color_scheme=request.param).open(optimizers=[{"type": "bgd"}] * 8)


def palette(lab, name, count):
    return lab.page.evaluate(READ, [f"{name}-{k}" for k in range(count)])


def light_seen(colours, vision):
    return ((np.array(colours) / 255) ** 2.2 @ np.transpose(VISIONS[vision])).clip(0, 1)


def closest(colours, vision):
    seen = light_seen(colours, vision) ** (1 / 2.2)
    return min(np.linalg.norm(a - b) for a, b in combinations(seen, 2))


def test_eight_runs_differ_in_colour_and_from_the_paper(themed):
    strokes = themed.page.locator(".run .swatch path").evaluate_all(
        "all => all.map(path => path.getAttribute('stroke').match(/\\d+/g).map(Number))"
    )
    assert len(strokes) == 8
    for vision in VISIONS:
        assert closest(strokes + themed.page.evaluate(READ, ["paper"]), vision) > 0.15, vision


def test_a_map_darkens_steadily_from_best_to_worst(themed):
    for vision in VISIONS:
        lightness = (light_seen(palette(themed, "map", 5), vision) @ LUMINANCE) ** (1 / 2.2)
        assert np.diff(lightness).max() < -0.08, vision


def test_basins_differ_and_their_numbers_can_be_read(themed):
    basins = palette(themed, "basin", 7)
    for vision in VISIONS:
        # Wide areas, each with its number on it, can be closer in colour than thin lines.
        assert closest(basins, vision) > 0.12, vision
    ink, *grounds = light_seen(themed.page.evaluate(READ, ["ink"]) + basins, "normal") @ LUMINANCE
    assert all((max(ink, ground) + 0.05) / (min(ink, ground) + 0.05) > 4.5 for ground in grounds)
