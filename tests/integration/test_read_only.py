"""Simulations run when Numba can write to neither the installation nor the home directory."""

import json
import os
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import httpx2 as httpx
import pytest

from tests.pages import FigureClient
from tests.servers import run_server, wait_until

LAB_LESSON = """
title: A lab
blocks:
  - type: lab
    id: lab
    links: [{kind: convolutional, name: Viterbi, generators: [7, 5], bits: 16}]
    points: {from: 0, to: 0, step: 1}
    frame_errors: 7
"""


@pytest.fixture
def read_only_environment(tmp_path, tmp_path_factory):
    """Block the cache directories with regular files, because root ignores permissions."""
    package_directory, ignored = tmp_path / "site/factortutor", shutil.ignore_patterns("__pycache__")
    shutil.copytree(files("factortutor"), package_directory, ignore=ignored)
    for name in ("lessons", "static", "templates"):
        source = files(f"factortutor.{name}")
        shutil.copytree(source, package_directory / name, ignore=ignored, dirs_exist_ok=True)
    for module in list(package_directory.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    (home := tmp_path / "home").touch()
    temporary_directory = tmp_path_factory.mktemp("tmp")  # short, since a socket's path is limited
    return os.environ | {
        "PYTHONPATH": str(package_directory.parent),
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / ".cache"),
        "NUMBA_CACHE_DIR": str(home / "kernels"),
        "TMPDIR": str(temporary_directory),
    }


def test_simulate_runs_without_a_cache(read_only_environment, tmp_path):
    arguments = ["simulate", "convolutional", "--generators", "7,5", "--bits", "16", "--ebn0", "0", "--json"]
    result = subprocess.run(
        [sys.executable, "-m", "factortutor", *arguments, "--frame-errors", "7"],
        env=read_only_environment,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert [point["frame_errors"] for point in json.loads(result.stdout)["points"]] == [7]


def test_lab_runs_with_a_private_cache_that_is_removed_on_exit(
    read_only_environment, write_course_file, tmp_path
):
    arguments = ("--lessons", write_course_file(LAB_LESSON).parent, "--data", tmp_path / "data")
    with (
        run_server(*arguments, env=read_only_environment, cwd=tmp_path) as server,
        httpx.Client(base_url=server.url, trust_env=False, timeout=120) as client,
    ):
        lab = FigureClient(client, "lab", "lesson").send_action("start")
        wait_until(lambda: "data-again" not in lab.send_action("simulate").html, 180)
        assert "1 of 1 points finished" in lab.text
        (cache_directory,) = {
            index.parents[1] for index in Path(read_only_environment["TMPDIR"]).rglob("*.nbi")
        }
        assert cache_directory.stat().st_mode & 0o777 == 0o700
    assert not cache_directory.exists()
