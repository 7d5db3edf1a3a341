"""Each export is saved from the page, and then opened or run."""

import base64
import csv
import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from browser.test_finish import violations

AWKWARD = "=1+1, \"a\" 'b' <&> $(touch x) `touch y` \\ é\nJSON\ntrue"
EXPERIMENT = {
    "problem": {"type": "linear", "intercept": True, "standardize": False},
    "optimizers": [
        {"type": "bgd", "lr": 0.1, "steps": 12},
        {"type": "adam", "lr": 0.5, "batch_size": 8, "steps": 9, "label": AWKWARD},
    ],
}
# The browser's own decoders: a picture's size, its frame count, and one frame at 960 by 540.
DECODE = """async ([encoded, type, frameIndex]) => {
  const data = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  let [image, frames] = [new Image(), 1];
  if (type === "image/gif") {
    const decoder = new ImageDecoder({ data, type });
    image = await createImageBitmap((await decoder.decode({ frameIndex })).image);
    frames = decoder.tracks.selectedTrack.frameCount;
  } else {
    image.src = `data:${type};base64,${encoded}`;
    await image.decode();
  }
  const context = new OffscreenCanvas(960, 540).getContext("2d");
  context.drawImage(image, 0, 0, 960, 540);
  const { data: bytes } = context.getImageData(0, 0, 960, 540);
  const pixels = Array.from(bytes, (byte) => String.fromCharCode(byte));
  return [[image.width, image.height], frames, btoa(pixels.join(""))];
}"""


@pytest.fixture
def save(tmp_path):
    def click(button):
        with button.page.expect_download() as download:
            button.click()
        path = tmp_path / download.value.suggested_filename
        download.value.save_as(path)
        return path

    return click


def in_dialog(lab, name):
    return lab.page.get_by_role("dialog").get_by_role("button", name=name, exact=True)


def decoded(lab, path, frame=0):
    kind = {".svg": "svg+xml"}.get(path.suffix, path.suffix[1:])
    arguments = [base64.b64encode(path.read_bytes()).decode(), f"image/{kind}", frame]
    size, frames, pixels = lab.page.evaluate(DECODE, arguments)
    rgba = np.frombuffer(base64.b64decode(pixels), np.uint8).reshape(540, 960, 4)
    return size, frames, rgba[..., :3].astype(int)


def share_unlike(first, second):
    return np.mean(np.abs(first - second).max(axis=2) > 100)


def run(*command, folder):
    environment = os.environ | {"PYTHONUTF8": "1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return done.stdout.decode()


def test_png_svg_and_gif_show_the_same_picture(blank, save):
    lab = blank.open(**EXPERIMENT)
    lab.from_menu("Export", "Picture")
    png, svg, gif = (save(in_dialog(lab, f"Save {kind}")) for kind in ("PNG", "SVG", "GIF"))
    size, _, picture = decoded(lab, png)
    assert size == [1920, 1080]
    assert share_unlike(picture, np.full_like(picture, 255)) > 0.01
    assert share_unlike(picture, decoded(lab, svg)[2]) < 0.002
    _, frames, last = decoded(lab, gif, frame=12)
    assert frames == 13
    assert share_unlike(picture, last) < 0.002 < share_unlike(picture, decoded(lab, gif)[2])
    assert np.median(np.abs(picture - last)[50:450, 100:400]) == 0
    words = [node.text for node in ElementTree.parse(svg).iterfind(".//{*}text")]
    assert {"slope", "intercept", "Batch"} <= set(words)


@pytest.mark.parametrize("study", ["map", "race"])
def test_a_study_exports_like_any_chart(blank, save, study):
    lab = blank.open(**EXPERIMENT, view={"main": study})
    lab.until(f"() => document.querySelector('#{study} .ground')?.words?.length > 8")
    lab.settle().from_menu("Export", "Picture")
    in_dialog(lab, study.title()).click()
    png, svg = (save(in_dialog(lab, f"Save {kind}")) for kind in ("PNG", "SVG"))
    picture, drawing = decoded(lab, png)[2], decoded(lab, svg)[2]
    assert share_unlike(picture, drawing) < 0.1 * share_unlike(picture, np.full_like(picture, 255))


def test_one_chart_in_the_other_theme_with_a_key_to_its_runs(blank, save):
    lab = blank.open(**EXPERIMENT)
    lab.from_menu("Export", "Picture")
    for name in ("Fit", "Dark"):
        in_dialog(lab, name).click()
    svg = save(in_dialog(lab, "Save SVG"))
    words = [node.text for node in ElementTree.parse(svg).iterfind(".//{*}text")]
    assert svg.name == "fit.svg"
    assert AWKWARD.replace("\n", " ") in words
    assert "intercept" not in words
    assert np.median(decoded(lab, svg)[2]) < 60


def test_the_3d_view_is_in_its_png(blank, save):
    lab = blank.open(**EXPERIMENT, view={"main": "surface"})
    lab.from_menu("Export", "Picture")
    in_dialog(lab, "3D").click()
    expect(in_dialog(lab, "Save SVG")).to_be_disabled()
    lab.until("""() => {
      const canvas = document.querySelector(".export canvas");
      return canvas.getContext("2d").getImageData(800, 500, 1, 1).data[0] < 250;
    }""")
    picture = decoded(lab, save(in_dialog(lab, "Save PNG")))[2]
    assert np.mean(picture.min(axis=2) < 245) > 0.1


def test_a_gif_shows_progress_and_can_be_cancelled(lab, save):
    downloads = []
    lab.page.on("download", lambda download: downloads.append(download.suggested_filename))
    lab.from_menu("Export", "Picture")
    # Pressed from inside the page, so that the GIF cannot finish between the two presses.
    in_dialog(lab, "Save GIF").evaluate("""async (button) => {
      button.click();
      while (!(document.querySelector(".export progress").value > 0)) {
        await new Promise((resume) => setTimeout(resume));
      }
      if (button.textContent === "Cancel") button.click();
    }""")
    expect(in_dialog(lab, "Save GIF")).to_be_visible()
    save(in_dialog(lab, "Save PNG"))
    assert downloads == ["steepest.png"]


def test_trajectories(blank, post, save):
    lab = blank.open(**EXPERIMENT)
    reply, files = post("runs", **EXPERIMENT, record=["rows_seen"]), {}
    for kind in ("CSV", "JSON"):
        lab.press("Export")
        files[kind] = save(lab.page.get_by_role("button", name=f"Trajectories as {kind}"))
    assert json.loads(files["JSON"].read_bytes()) == reply
    with files["CSV"].open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["run", "optimizer", "step", "epoch", "loss", "slope", "intercept"]
    assert {row[1] for row in rows} == {"Batch", f"'{AWKWARD}"}
    columns = ("step", "epoch", "loss", "params")
    expected = [np.column_stack([r["trajectory"][c] for c in columns]) for r in reply["runs"]]
    assert [[*map(float, row[2:])] for row in rows] == np.vstack(expected).tolist()


def test_the_requests_and_the_script_run(blank, post, save, tmp_path):
    lab = blank.open(**EXPERIMENT)
    reply = post("runs", **EXPERIMENT)
    lab.from_menu("Export", "API request")
    shell = save(in_dialog(lab, "Save request.sh"))
    assert json.loads(run("sh", shell, folder=tmp_path)) == reply
    assert list(tmp_path.iterdir()) == [shell]

    in_dialog(lab, "httpx").click()
    in_dialog(lab, "Copy").click()
    expect(in_dialog(lab, "Copied")).to_be_visible()
    code = lab.page.evaluate("navigator.clipboard.readText()")
    printed = run(sys.executable, "-c", f"{code}\nprint(response.text)", folder=tmp_path)
    assert json.loads(printed.splitlines()[-1]) == reply

    in_dialog(lab, "NumPy script").click()
    printed = run(sys.executable, save(in_dialog(lab, "Save descent.py")), folder=tmp_path)
    assert f"{AWKWARD}: loss {reply['runs'][1]['final']['loss']:.10g} after 9 steps" in printed


def test_a_large_table_is_saved_beside_its_script(blank, save, tmp_path):
    x = np.linspace(-1, 1, 600)
    data = {"source": "inline", "x": x.tolist(), "y": (3 * x + 2).tolist()}
    optimizers = [{"type": "bgd", "lr": 0.5}]
    lab = blank.open(problem={"type": "linear", "data": data}, optimizers=optimizers)
    lab.from_menu("Export", "Python script")
    save(in_dialog(lab, "Save the data"))
    printed = run(sys.executable, save(in_dialog(lab, "Save descent.py")), folder=tmp_path)
    assert printed.split()[-6:] == ["slope", "=", "3", "intercept", "=", "2"]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_dialogs_are_accessible_and_load_on_first_use(new_lab, scheme):
    lab = new_lab(color_scheme=scheme, reduced_motion="reduce").open()
    assert not any("exporters" in request.url for request in lab.requests)
    for item, button in (("Picture", "Save PNG"), ("Python script", "Copy")):
        lab.from_menu("Export", item)
        expect(in_dialog(lab, button)).to_be_enabled()
        assert violations(lab) == []
        lab.page.keyboard.press("Escape")
    assert any("exporters" in request.url for request in lab.requests)
