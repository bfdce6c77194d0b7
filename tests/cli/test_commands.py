import json
import math
import socket
from pathlib import Path

import pytest
from click.testing import CliRunner

from factortutor.cli import main

MODEL = """
    variables: {a: [0, 1], b: [no, yes]}
    factors:
      f: {over: [a, b], table: [[0, 3], [2, 2]]}
"""


def run_command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_infer_prints_documented_json(write_course_file):
    assert json.loads(run_command("infer", write_course_file(MODEL), "--map", "--json").stdout) == {
        "exact": True,
        "converged": True,
        "log_z": pytest.approx(math.log(7)),
        "marginals": {
            "a": pytest.approx({"0": 3 / 7, "1": 4 / 7}),
            "b": pytest.approx({"no": 2 / 7, "yes": 5 / 7}),
        },
        "map": {"a": "0", "b": "yes"},
    }


def test_infer_table_marks_observed_state(write_course_file):
    lines = [
        line.split()
        for line in run_command("infer", write_course_file(MODEL), "--observe", "b=yes").stdout.splitlines()
    ]
    assert ["a", "0", "0.600000"] in lines
    assert ["yes", "1.000000", "observed"] in lines


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--observe", "a=0", "--observe", "b=no"], "probability zero"),
        (["--observe", "b=yess"], "Did you mean 'yes'?"),
        (["--observe", "b"], "NAME=STATE"),
        (["--observe", "a=0", "--observe", "a=1"], "both"),
    ],
)
def test_infer_rejects_invalid_observation(write_course_file, options, cause):
    result = run_command("infer", write_course_file(MODEL), *options)
    assert (result.exit_code, result.stdout) == (1, "")
    assert cause in result.stderr


def test_check_accepts_example_lessons(shared_directory):
    result = run_command("check", shared_directory / "examples")
    assert (result.exit_code, result.stderr) == (0, "")


def test_check_reports_file_line_and_column(write_course_file):
    path = write_course_file("title: T\nblocks:\n  - type: txet\n")
    result = run_command("check", path)
    assert result.exit_code == 1
    assert result.stderr == f"{path}:3:11: There is no type of block 'txet'. Did you mean 'text'?\n"


@pytest.mark.parametrize("command", ["check", "infer"])
def test_missing_file_error_names_file(command, tmp_path):
    result = run_command(command, tmp_path / "absent.yaml")
    assert (result.exit_code, "absent.yaml" in result.stderr) == (1, True)


def test_serve_reports_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        result = run_command("serve", "--port", listener.getsockname()[1])
    assert (result.exit_code, "Choose another with --port" in result.stderr) == (1, True)


def test_convert_does_not_overwrite_evidence_file(write_course_file, tmp_path):
    existing_file = tmp_path / "k.uai.evid"
    existing_file.write_text("0")
    evidence_file = tmp_path / "evidence.txt"
    evidence_file.write_text("a=0")
    result = run_command("convert", write_course_file(MODEL), tmp_path / "k.uai", "--evidence", evidence_file)
    assert "k.uai.evid exists" in result.stderr
    assert (existing_file.read_text(), (tmp_path / "k.uai").exists()) == ("0", False)


@pytest.mark.parametrize("command", ["invite", "lms list"])
def test_missing_data_directory_is_not_created(tmp_path, command):
    assert "There is no folder" in run_command(*command.split(), "--data", tmp_path / "typo").stderr
    assert not (tmp_path / "typo").exists()


def test_infer_refers_ensemble_to_threshold_command(write_course_file):
    assert (
        "factortutor threshold"
        in run_command("infer", write_course_file("{kind: ensemble, dv: 3, dc: 6}")).stderr
    )


def test_example_network_matches_manual_marginal():
    weak = 0.95 * (0.8 * 0.01 + 0.2 * 0.3) + 0.05 * (0.8 * 0.8 + 0.2 * 0.95)
    report = json.loads(
        run_command("infer", Path(__file__).parents[2] / "examples/outage.bif", "--json").stdout
    )
    assert report["marginals"]["link"]["down"] == pytest.approx(0.6 * weak + 0.001 * (1 - weak))
