import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.servers import find_free_port


class PostgresCluster:
    """A private PostgreSQL server with password authentication, which a test may crash."""

    PASSWORD = "correct-horse-battery"

    def __init__(self, bin_directory, directory):
        self.bin_directory, self.directory, self.port = bin_directory, directory, find_free_port()
        self.url = f"postgresql://tutor:{self.PASSWORD}@127.0.0.1:{self.port}/postgres"
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        (directory / "password").write_text(self.PASSWORD)
        if self.user:
            shutil.chown(directory, self.user)
        self._run("initdb", "-U", "tutor", "--pwfile=password", "-A", "scram-sha-256", "-EUTF8", "--no-sync")

    def _run(self, program, *arguments, check=True):
        command = [self.bin_directory / program, "-D", "data", *arguments]
        subprocess.run(command, cwd=self.directory, user=self.user, check=check, capture_output=True)

    def start(self):
        # Unless the application overrides synchronous_commit=off, a crash loses the latest commits.
        settings = f"-h 127.0.0.1 -p {self.port} -k '' -c synchronous_commit=off"
        self._run("pg_ctl", "start", "-l", "log", "-o", settings)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate", check=False)


@pytest.fixture
def cluster():
    """Yield an initialized cluster that is not started."""
    initdb_path = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not initdb_path:
        pytest.skip("PostgreSQL's server programs are not installed")
    with tempfile.TemporaryDirectory() as directory:  # the postgres user cannot access tmp_path
        cluster = PostgresCluster(Path(initdb_path).resolve().parent, Path(directory))
        yield cluster
        cluster.crash()
