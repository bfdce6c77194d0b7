"""Server processes under crashes, full disks and database outages."""

import resource
import shutil
import subprocess
import sys
from contextlib import ExitStack, closing, suppress

import httpx2 as httpx
import pytest
from sqlalchemy import text

from factortutor.common.errors import InputError
from factortutor.db.database import Database
from tests.integration.students import submit_answers_concurrently, wait_for_progress
from tests.servers import find_free_port, run_server, start_server, wait_until, wait_until_healthy


def get_health(server):
    response = httpx.get(f"{server.url}/healthz", trust_env=False)
    return response.status_code, response.text


def wait_until_all_refused(students):
    wait_until(lambda: all(student.refused for student in students))


def test_killed_server_loses_no_acknowledged_answer(course_directory, database_url):
    options, port = ("--lessons", course_directory, "--database", database_url), find_free_port()
    with ExitStack() as servers:
        first_server = servers.enter_context(run_server(*options, port=port))
        with submit_answers_concurrently(first_server.url) as students:
            first_server.kill()
            first_server.wait()
            servers.enter_context(run_server(*options, port=port))
            wait_for_progress(students)


@pytest.fixture
def small_disk(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    mount_command = ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", disk]
    if sys.platform != "linux" or subprocess.run(mount_command, capture_output=True).returncode:
        yield None
    else:
        yield disk
        subprocess.run(["umount", disk], check=True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit another process's files")
def test_full_disk_loses_no_acknowledged_answer_and_service_resumes(course_directory, tmp_path, small_disk):
    """If mounting a tmpfs is not permitted, RLIMIT_FSIZE simulates the full disk."""
    data_directory = small_disk or tmp_path / "data"
    with (
        run_server("--lessons", course_directory, "--data", data_directory) as server,
        submit_answers_concurrently(server.url) as students,
    ):
        if small_disk:
            with suppress(OSError), (data_directory / "filler").open("wb", buffering=0) as filler:
                filler.write(bytes(shutil.disk_usage(data_directory).total))
            assert get_health(server) == (503, "The disk is full.")
        else:
            limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
        wait_until_all_refused(students)
        assert students[0].client.get("/lessons/sample").status_code == 200
        if small_disk:
            (data_directory / "filler").unlink()
        else:
            resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
        wait_for_progress(students)
        assert get_health(server) == (200, "ok")


def test_server_waits_for_postgresql_and_recovers_from_its_crashes(course_directory, tmp_path, cluster):
    with (
        (log_path := tmp_path / "log").open("w") as log_file,
        start_server("--lessons", course_directory, "--database", cluster.url, stderr=log_file) as server,
    ):
        wait_until(lambda: "Waiting" in log_path.read_text())
        cluster.start()
        wait_until_healthy(server)
        with submit_answers_concurrently(server.url) as students:
            cluster.crash()
            wait_until_all_refused(students)
            assert get_health(server) == (503, "The database is out of reach.")
            assert students[0].client.get("/me/link/a-private-link?state=mine").status_code == 503
            cluster.start()
            wait_for_progress(students)

        cluster.crash()
        cluster.start()
        with closing(Database(cluster.url)) as database:
            wait_until(lambda: is_in_use(database))  # the server reconnects without a request
        server.terminate()
        output = server.stdout.read() + log_path.read_text()
    assert "GET /me/link/{secret}" in output
    assert [value for value in (cluster.PASSWORD, "a-private-link", "mine") if value in output] == []


def is_in_use(database):
    try:
        with database.begin_schema_change(exclusive=True):
            return False
    except InputError:
        return True


def test_server_is_unhealthy_after_migration_to_newer_schema(start_app, database_url):
    client = start_app(database=database_url)
    assert client.get("/healthz").text == "ok"
    with client.app.state.context.database.begin_transaction() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    assert client.get("/healthz").status_code == 503


def test_nul_character_is_a_client_error_on_postgresql(start_app, create_database):
    client = start_app(database=create_database("postgresql"))

    @client.app.get("/echo")
    def echo(value: str):
        with client.app.state.context.database.open_connection() as connection:
            return connection.scalar(text("SELECT :value"), {"value": value})

    assert [client.get("/echo", params={"value": value}).status_code for value in ("a", "a\0")] == [200, 400]


def test_server_is_unhealthy_on_read_only_database(start_app, create_database):
    client = start_app(database=create_database("postgresql"))
    database = client.app.state.context.database
    with database.begin_transaction() as connection:
        connection.execute(
            text(f"ALTER DATABASE {database.engine.url.database} SET default_transaction_read_only = on")
        )
    database.engine.dispose()
    assert client.get("/healthz").text == "The database is read-only."
