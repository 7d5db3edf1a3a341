"""A real server in its own process."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import httpx

STEEPEST = (sys.executable, "-m", "steepest")


class Server(NamedTuple):
    url: str
    process: subprocess.Popen
    log: Path


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def serve(port=None, *, command=(*STEEPEST, "serve"), popen=None, **env):
    """Keywords are environment variables. Uploads go to a new folder unless one is named."""
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "server.log")
        settings = {"STEEPEST_DATA_DIR": f"{folder}/data", "STEEPEST_PORT": port, **env}
        environment = os.environ | {name: str(value) for name, value in settings.items()}
        with log.open("wb") as output:
            process = subprocess.Popen(
                command, env=environment, stdout=output, stderr=output, **(popen or {})
            )
        try:
            server = Server(f"http://127.0.0.1:{port}", process, log)
            _wait_until_ready(server)
            yield server
        finally:
            process.terminate()
            process.wait()


def _wait_until_ready(server):
    deadline = time.monotonic() + 240
    with httpx.Client() as client:
        while server.process.poll() is None and time.monotonic() < deadline:
            try:
                client.get(f"{server.url}/api/health").raise_for_status()
                return
            except httpx.TransportError:
                time.sleep(0.03)
    raise RuntimeError(f"The server did not start:\n{server.log.read_text()}")
