"""Installs Steepest as its users do. No Docker engine is assumed: the image's steps run here."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import httpx
import pytest
import yaml

from servers import serve

ROOT = Path(__file__).parent.parent
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
STAGES = [stage.splitlines() for stage in DOCKERFILE.split("FROM ")[1:]]


def call(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """The working tree as a new repository, without anything that git ignores."""
    folder = tmp_path_factory.mktemp("checkout")
    ignored = [Path(line).name for line in (ROOT / ".gitignore").read_text().split()]
    shutil.copytree(
        ROOT, folder, ignore=shutil.ignore_patterns(".git", *ignored), dirs_exist_ok=True
    )
    author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "Everything"]):
        call("git", *command, cwd=folder)
    return folder


def test_a_wheel_from_a_git_address_holds_the_page(checkout, tmp_path):
    call(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "--no-cache-dir",
        f"git+{checkout.as_uri()}",
        cwd=tmp_path,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = wheel.namelist()
    assert {"steepest/static/index.html", "steepest/static/docs.html"} <= set(names)
    assert not any("node_modules" in name for name in names)


def test_an_sdist_makes_a_wheel_without_node(checkout, tmp_path):
    call(sys.executable, "-m", "hatchling", "build", "-t", "sdist", "-d", tmp_path, cwd=checkout)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        names = sdist.getnames()
        sdist.extractall(tmp_path, filter="data")
    call(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        tmp_path,
        cwd=tmp_path / names[0].split("/")[0],
        env={"PATH": ""},
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "steepest/static/index.html" in wheel.namelist()


def replay_stage(lines, context, root, image):
    """Carry out a stage's WORKDIR, COPY and RUN lines, with `root` standing for /."""
    folder = root
    for word, _, rest in (line.partition(" ") for line in lines):
        if word == "WORKDIR":
            folder = root / rest.lstrip("/")
            folder.mkdir(parents=True)
        elif word == "COPY":
            *sources, target = rest.split()
            base = (
                root.parent / sources.pop(0).removeprefix("--from=")
                if rest.startswith("--")
                else context
            )
            (folder / target).mkdir(parents=True, exist_ok=True)
            for source in (base / name.lstrip("/") for name in sources):
                if source.is_dir():
                    shutil.copytree(
                        source,
                        folder / target,
                        dirs_exist_ok=True,
                        ignore=shutil.ignore_patterns("node_modules", "static"),
                    )
                else:
                    shutil.copy(source, folder / target)
        elif word == "RUN":
            command = shlex.split(rest.replace("/opt/steepest", str(image)))
            call(sys.executable if command[0] == "python" else command[0], *command[1:], cwd=folder)


def last_stage(word):
    return [line.removeprefix(word).strip() for line in STAGES[-1] if line.startswith(f"{word} ")]


def as_unprivileged(command):
    if os.geteuid() != 0:
        return command
    # It may still read anywhere, because this machine's Python may live in root's home.
    user, right = last_stage("USER")[0], "+dac_read_search"
    return [
        "setpriv",
        "--reuid",
        user,
        "--regid",
        user,
        "--clear-groups",
        "--inh-caps",
        right,
        "--ambient-caps",
        right,
        *command,
    ]


def test_the_images_steps_give_a_server_that_runs_unprivileged_from_read_only_code(
    checkout, tmp_path
):
    image = tmp_path / "opt"
    for lines in STAGES[:-1]:
        replay_stage(lines, checkout, tmp_path / lines[0].split()[-1], image)
    environment = dict(pair.split("=") for line in last_stage("ENV") for pair in line.split())
    assert environment["STEEPEST_HOST"] == "0.0.0.0"
    assert int(last_stage("USER")[0]) > 0
    for name in ("STEEPEST_DATA_DIR", "NUMBA_CACHE_DIR"):
        assert environment[name] in json.loads(last_stage("VOLUME")[0])
        environment[name] = tmp_path / name
        environment[name].mkdir()
        environment[name].chmod(0o777)
    del environment["STEEPEST_PORT"]
    # Loopback here, so that the test opens nothing to the network. There is no Node on this path.
    environment |= {"STEEPEST_HOST": "127.0.0.1", "PATH": image / "bin", "HOME": "/nonexistent"}
    command = as_unprivileged(json.loads(last_stage("CMD")[0]))
    command[0] = shutil.which(command[0]) if command[0] == "setpriv" else command[0]
    health_check = json.loads(last_stage("HEALTHCHECK")[0].partition("CMD")[2])
    call("chmod", "-R", "a-w", image)
    try:
        with serve(command=command, popen={"cwd": "/"}, **environment) as server:
            assert "Compiling" in server.log.read_text()
            checking = {"PATH": str(image / "bin"), "STEEPEST_PORT": server.url.rpartition(":")[2]}
            call(*health_check, env=checking)
            page = httpx.get(server.url).text
            assert (
                httpx.get(f"{server.url}/{re.search(r'assets/[^.]+[.]js', page)[0]}").status_code
                == 200
            )
            assert httpx.get(f"{server.url}/api/lessons").status_code == 200
            assert (
                httpx.post(f"{server.url}/api/datasets", files={"file": b"1,2\n3,5\n"}).status_code
                == 201
            )
            assert next(environment["STEEPEST_DATA_DIR"].glob("*.table")).stat().st_uid != 0
        assert subprocess.run(health_check, env=checking, capture_output=True).returncode != 0
        with serve(command=command, popen={"cwd": "/"}, **environment) as server:
            assert "Compiling" not in server.log.read_text()
    finally:
        call("chmod", "-R", "u+w", image)


def test_compose_is_valid_and_publishes_on_loopback_unless_told_otherwise():
    call(
        sys.executable,
        "-m",
        "check_jsonschema",
        "--builtin-schema",
        "vendor.compose-spec",
        ROOT / "docker-compose.yml",
    )
    service = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]["steepest"]
    assert service["ports"] == ["${STEEPEST_PUBLISH:-127.0.0.1}:8000:8000"]
    assert [volume.split(":")[1] for volume in service["volumes"]] == json.loads(
        last_stage("VOLUME")[0]
    )
