"""A wheel or a Git checkout installs with its lessons, templates and static files."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2 as httpx
import pytest

from tests.servers import run_server

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]
SOURCE_PATHS = ["app", "lessons", "static", "templates", "pyproject.toml", "README.md"]


def run_command(*arguments, cwd):
    subprocess.run(list(map(str, arguments)), cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_package_serves_bundled_course_from_another_directory(origin, tmp_path):
    source_directory, install_directory, pip = (
        tmp_path / "source",
        tmp_path / "site",
        (sys.executable, "-m", "pip"),
    )
    source_directory.mkdir()
    for name in SOURCE_PATHS:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source_directory / name)
    if origin == "wheel":
        run_command(*pip, "wheel", "--no-deps", ".", cwd=source_directory)
        package = next(source_directory.glob("*.whl"))
    else:
        run_command("git", "init", cwd=source_directory)
        run_command("git", "add", ".", cwd=source_directory)
        run_command(
            "git",
            "-c",
            "user.name=test",
            "-c",
            "user.email=test@example.com",
            "commit",
            "-m",
            "copy",
            cwd=source_directory,
        )
        package = f"git+{source_directory.as_uri()}"
    run_command(*pip, "install", "--no-deps", "--target", install_directory, package, cwd=tmp_path)
    shutil.rmtree(source_directory)
    (install_directory / "factortutor/lessons/course.yaml").write_text("title: The installed copy")
    with (
        run_server(
            "--data", "data", cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(install_directory)}
        ) as server,
        httpx.Client(base_url=server.url, trust_env=False) as client,
    ):
        page = client.get("/lessons/sum-product").text
        assert "The installed copy" in page
        assert "Beliefs" in page
        assert {client.get(url).status_code for url in re.findall(r'"(/static/.*?)"', page)} == {200}
    for path in (
        "static/vendor/stix-two/LICENSE",
        "course/starter/course.yaml",
        "templates/answer_keys/graph.html",
    ):
        assert (install_directory / "factortutor" / path).is_file()
