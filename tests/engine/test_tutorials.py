"""Every step of both tutorials, over HTTP: compiled, with bounds checks, and as plain NumPy."""

import httpx
import pytest

from cases import PLANE, TUTORIALS, assert_close, axis, curve
from servers import serve

RUNS = [({}, run) for run in TUTORIALS["line"]["runs"]] + [
    ({"problem": PLANE}, TUTORIALS["plane"]["runs"][0])
]


@pytest.fixture(scope="module", params=[None, "NUMBA_DISABLE_JIT", "NUMBA_BOUNDSCHECK"])
def client(request, api):
    if request.param is None:
        yield api
        return
    with (
        serve(**{request.param: 1}) as server,
        httpx.Client(base_url=server.url, timeout=120) as other,
    ):
        yield other


@pytest.mark.parametrize(("problem", "expected"), RUNS)
def test_every_step_matches(client, problem, expected):
    reply = client.post("/api/runs", json=problem | {"optimizers": [expected["optimizer"]]}).json()
    run = reply["runs"][0]
    assert_close(run["trajectory"]["params"], expected["params"])
    assert_close(run["trajectory"]["loss"], expected["loss"])
    assert run["stop"] == ("stop_loss" if problem else "budget")
    assert run["trajectory"]["step"] == list(range(len(expected["loss"])))


def test_the_grid_matches(client):
    grid = client.post(
        "/api/grid", json={"x": axis(0, -10, 15, 26), "y": axis(1, -10, 15, 26)}
    ).json()
    expected = TUTORIALS["line"]["grid"]
    assert (grid["x"], grid["y"]) == (expected["a"], expected["b"])
    assert_close(grid["loss"], expected["loss"])


def test_fifty_epochs_end_at_the_tutorials_answer(client):
    reply = client.post(
        "/api/runs", json={"optimizers": [{"type": "bgd", "lr": 0.1, "epochs": 50}]}
    )
    assert reply.json()["runs"][0]["final"]["params"] == pytest.approx(
        [3.2860274786, 1.6858747437], abs=1e-10
    )


@pytest.mark.parametrize(
    "problem",
    [
        {"type": "logistic"},
        curve("neuron", "v*tanh(w*x + b)", rows=9),
        {"type": "linear", "data": {"source": "line", "rows": 30_000}},
    ],
)
def test_every_mode_draws_the_same_rows_and_takes_the_same_steps(client, api, problem):
    types = [entry["type"] for entry in api.get("/api/catalog").json()["optimizers"]]
    samplings = ["shuffle", "replace", "sequential"] * 5
    optimizers = [
        {
            "type": type,
            "lr": 0.01,
            "batch_size": 4,
            "steps": 12,
            "sampling": sampling,
            "seed": 2**32 - 1,
            "clip_norm": 3,
            "schedule": {"type": "cosine", "warmup": 2},
        }
        for type, sampling in zip(types, samplings, strict=True)
    ]
    request = {
        "problem": problem,
        "optimizers": optimizers,
        "record": ["batch", "state", "gradient"],
        "diagnose": False,
    }
    ours, theirs = (each.post("/api/runs", json=request).json()["runs"] for each in (api, client))
    for one, other in zip(ours, theirs, strict=True):
        assert one["trajectory"]["batch"] == other["trajectory"]["batch"]
        assert_close(one["trajectory"]["params"], other["trajectory"]["params"])
    sweep = {
        "problem": problem,
        "optimizer": optimizers[3],
        "x": axis("lr", 0.001, 0.02, 19),
        "y": axis("batch_size", 1, 5, 2),
    }
    assert_close(*(each.post("/api/sweeps", json=sweep).json()["loss"] for each in (api, client)))


def test_the_presets_are_the_tutorial_runs_with_live_sampling(api):
    presets = api.get("/api/catalog").json()["presets"]
    expected = [
        {key: value for key, value in run["optimizer"].items() if key != "batches"}
        for _, run in RUNS
    ]
    assert presets[0]["experiment"]["optimizers"] == expected[:4]
    assert [preset["experiment"]["optimizers"] for preset in presets[1:]] == [
        [spec] for spec in expected
    ]
