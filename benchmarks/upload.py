"""Upload a million rows of 5 columns to a real server, and compare with `pandas.read_csv`.

Run `python benchmarks/upload.py`. It needs pandas and httpx, and Linux for the memory figure.
"""

import os
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import numpy as np
import pandas as pd

ROWS = 1_000_000
REPEATS = 5
SPELLINGS = {"4 decimals": "%.4f", "17 digits": None}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def write_table(path: Path, rows: int, float_format: str | None) -> Path:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(0, 100, (rows, 4)), columns=list("abcd"))
    table["y"] = table @ [1, 2, 3, 4] + random.normal(0, 10, rows)
    table.to_csv(path, index=False, float_format=float_format)
    return path


@contextmanager
def server(folder: Path) -> Iterator[tuple[httpx.Client, int]]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [Path(sys.executable).with_name("steepest"), "serve", "--port", str(port)],
        env=os.environ | {"STEEPEST_DATA_DIR": str(folder)},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client:
            while process.poll() is None:
                with suppress(httpx.TransportError):
                    if client.get("/api/health").is_success:
                        break
                time.sleep(0.2)
            yield client, process.pid
    finally:
        process.terminate()
        process.wait()


def peak_megabytes(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6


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
        peaks.append(peak_megabytes(pid))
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
            with server(folder / "uploads") as (client, pid):
                compare_uploads(client, pid, large, folder / "uploads")
                compare_requests(client, upload(client, large), upload(client, small))
                print(f"  peak memory in all {peak_megabytes(pid):.0f} MB (target 600)")


if __name__ == "__main__":
    main()
