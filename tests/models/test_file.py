"""Lessons whose models are kept in files."""

import re

import pytest

from factortutor.course.reloader import CourseReloader
from factortutor.course.source import LessonSource
from factortutor.formats.files import parse
from factortutor.markup.diagnostics import FileError

PAIR_UAI = "MARKOV\n2\n2 2\n1\n2 0 1\n4\n1 2 3 4\n"


@pytest.fixture
def write_lesson(write_course_file):
    write_course_file(PAIR_UAI, "models/pair.uai")

    def write_file_lesson(keys="file: models/pair.uai", text="Z is {{ Z(m) }}."):
        blocks = f"[{{type: text, text: '{text}'}}, {{type: stepper, model: m}}]"
        return write_course_file(f"title: T\nmodels:\n  m: {{kind: file, {keys}}}\nblocks: {blocks}\n")

    return write_file_lesson


@pytest.mark.slow
def test_page_uses_model_files_but_serves_only_linked_ones(write_lesson, write_course_file, start_app):
    write_course_file("1 0 1", "pair.evid")
    write_lesson("file: models/pair.uai, evidence: pair.evid", "Z is {{ Z(m) }}. [Evidence](pair.evid)")
    client = start_app()
    page = client.get("/lessons/lesson").text
    assert "Z is 7." in re.sub("<.*?>", "", page)
    url = next(part for part in page.split('"') if part.endswith("pair.evid"))
    assert client.get(url).status_code == 200
    assert client.get(url.replace("pair.evid", "models/pair.uai")).status_code == 404


def test_observed_adds_to_evidence_of_yaml_model(write_lesson, write_course_file):
    write_course_file("{kind: chain, size: 3, observed: {x1: 0, x2: 0}}", "models/chain.yaml")
    source = LessonSource(write_lesson("file: models/chain.yaml, observed: {x2: 1}"), {})
    assert source.lesson.context.get_model("m").graph.evidence == {"x1": "0", "x2": "1"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("file: ../outside.uai", "outside the lesson's folder"),
        ("file: link.uai", "outside the lesson's folder"),
        ("file: models/pair.uai, evidence: ../outside.uai", "outside the lesson's folder"),
        ("file: models/pear.uai", "Did you mean 'models/pair.uai'"),
        ("file: lesson.yaml", "This is a lesson"),
        ("file: models/pair.uai, observed: {2: 0}", "no variable '2'"),
        ("file: models/pair.uai, constants: {p: 1}", "constants"),
        ("file: wide.fg", "limit of 524,288 entries"),
        ("file: long.uai", "limit of 2,000 nodes"),
    ],
)
def test_unusable_file_gives_one_diagnostic(write_lesson, write_course_file, course_directory, keys, cause):
    (course_directory / "link.uai").symlink_to(write_course_file(PAIR_UAI, "../outside.uai"))
    write_course_file("1  2 0 1 1000 1000 0", "wide.fg")
    write_course_file(f"MARKOV 2001 {'2 ' * 2001} 0", "long.uai")
    (diagnostic,) = LessonSource(write_lesson(keys), {}).diagnostics
    assert cause in diagnostic.message


def test_saving_model_file_reloads_lesson(write_lesson, write_course_file, course_directory):
    write_lesson()
    path = write_course_file(PAIR_UAI.replace("3", "-3"), "models/pair.uai")
    reloader = CourseReloader(course_directory)
    assert [
        (diagnostic.file, diagnostic.line) for diagnostic in reloader.course.sources["lesson"].diagnostics
    ] == [(path, 7)]
    reloader.reload_if_changed()
    for entry in (30, 300):
        write_course_file(PAIR_UAI.replace("3", str(entry)), "models/pair.uai")
        reloader.reload_if_changed()
        model = reloader.course.sources["lesson"].lesson.context.get_model("m")
        assert model.graph.compute_weight({"0": "1", "1": "0"}) == entry


def test_pasted_text_cannot_refer_to_file(write_course_file):
    with pytest.raises(FileError, match="Only a lesson"):
        parse(f"{{kind: file, file: '{write_course_file(PAIR_UAI, 'pair.uai')}'}}", "m.yaml")
