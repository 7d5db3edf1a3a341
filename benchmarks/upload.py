"""Uploads a million rows of 5 columns to a real server, beside `pandas.read_csv`."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

from harness import memory_mb, seconds, serve

ROWS = 1_000_000
REPEATS = 5
SPELLINGS = {"4 decimals": "%.4f", "17 digits": None}


def write_table(path: Path, rows: int, float_format: str | None) -> Path:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(0, 100, (rows, 4)), columns=list("abcd"))
    table["y"] = table @ [1, 2, 3, 4] + random.normal(0, 10, rows)
    table.to_csv(path, index=False, float_format=float_format)
    return path


def upload(client: httpx.Client, path: Path) -> str:
    with path.open("rb") as file:
        reply = client.post("/api/datasets", files={"file": file})
    return str(reply.raise_for_status().json()["id"])


def compare_uploads(client: httpx.Client, pid: int, path: Path, folder: Path) -> None:
    ours, theirs, peaks = [], [], []
    for _ in range(1 + REPEATS):
        for stored in folder.glob("*.table"):  # so that every upload is written anew
            stored.unlink()
        theirs.append(seconds(partial(pd.read_csv, path)))
        ours.append(seconds(partial(upload, client, path)))
        peaks.append(memory_mb(pid, "VmHWM"))
    upload_time, pandas_time = statistics.median(ours[1:]), statistics.median(theirs[1:])
    print(f"  pandas.read_csv {pandas_time:.3f} s")
    print(f"  upload {upload_time:.3f} s, {upload_time / pandas_time:.1f} times (target 4)")
    print(f"  the server's first upload {ours[0]:.3f} s")
    print(f"  peak memory {peaks[0]:.0f} MB after one upload, {peaks[-1]:.0f} MB after all")


def compare_requests(client: httpx.Client, large: str, small: str) -> None:
    axis = {"min": -5, "max": 5, "count": 128}
    requests = {
        "/api/runs": {"optimizers": [{"type": "bgd"}]},
        "/api/grid": {"x": axis | {"param": 0}, "y": axis | {"param": 1}},
    }

    def send(route: str, dataset: str) -> None:
        problem = {"type": "linear", "data": {"source": "dataset", "id": dataset}}
        client.post(route, json=requests[route] | {"problem": problem}).raise_for_status()

    print(
        f"  first run, which reduces the table, {seconds(partial(send, '/api/runs', large)):.3f} s"
    )
    for route in requests:
        pairs = [[seconds(partial(send, route, d)) for d in (large, small)] for _ in range(100)]
        many, few = np.median(pairs, axis=0) * 1000
        print(f"  {route} {many:.2f} ms, on 101 rows {few:.2f} ms: {many / few:.2f} (target 1.5)")


def main() -> None:
    for spelling, float_format in SPELLINGS.items():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            large = write_table(folder / "large.csv", ROWS, float_format)
            small = write_table(folder / "small.csv", 101, float_format)
            print(f"{spelling}, {large.stat().st_size / 1e6:.0f} MB")
            with (
                serve(STEEPEST_DATA_DIR=folder / "uploads") as server,
                httpx.Client(base_url=server.url, timeout=120) as client,
            ):
                pid = server.process.pid
                compare_uploads(client, pid, large, folder / "uploads")
                compare_requests(client, upload(client, large), upload(client, small))
                print(f"  peak memory in all {memory_mb(pid, 'VmHWM'):.0f} MB (target 600)")


if __name__ == "__main__":
    main()
