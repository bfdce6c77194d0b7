import re

import pytest
from click.testing import CliRunner

from factortutor.cli import main
from factortutor.course.checking import check_path
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY, load_course
from factortutor.markup.markdown import strip_markup
from tests.pages import HTMX_HEADERS
from tests.servers import wait_until

LESSON_TEMPLATE = "title: {}\nblocks:\n  - type: text\n    text: '{}'\n"


def run_new_command(*arguments):
    return CliRunner().invoke(main, ["new", *map(str, arguments)], catch_exceptions=False)


def test_new_course_passes_check_and_references_its_schemas(tmp_path):
    directory = tmp_path / "a new course"
    assert run_new_command(directory).exit_code == 0
    assert check_path(directory) == ([], 1)
    for path in directory.glob("*.yaml"):
        schema_path = re.match(r"# yaml-language-server: \$schema=(.*)", path.read_text())[1]
        assert (directory / schema_path).is_file()


def test_copied_course_has_every_bundled_lesson(tmp_path):
    run_new_command(tmp_path / "copy", "--copy")
    assert list(load_course(tmp_path / "copy").lesson_numbers) == list(
        load_course(BUNDLED_COURSE_DIRECTORY).lesson_numbers
    )


def test_new_rejects_nonempty_directory(course_directory):
    assert "not empty" in run_new_command(course_directory).stderr
    assert [path.name for path in course_directory.iterdir()] == ["sample.yaml"]


def test_default_lesson_order_is_by_name_without_stray_files(write_course_file, course_directory):
    for name in ("z.yml", "a.yaml", ".#a.yaml", "._a.yaml", "a.yaml~", "models/m.yaml"):
        write_course_file(LESSON_TEMPLATE.format("T", "words"), name)
    assert list(load_course(course_directory).lesson_numbers) == ["a", "sample", "z"]


@pytest.mark.slow
def test_course_mixes_local_and_bundled_lessons(write_course_file, course_directory, start_app):
    write_course_file("title: Mine\nlessons: [sample, bundled/sum-product]\n", "course.yaml")
    assert check_path(course_directory, variant_count=3) == ([], 2)
    client = start_app()
    page = client.get("/lessons/sum-product").text
    assert "Lesson 2" in page
    assert {client.get(url).status_code for url in re.findall(r'href="(/lessons/[\w-]+)[#"]', page)} == {200}


def test_course_file_errors_are_reported(write_course_file, course_directory):
    write_course_file("lessons:\n  - sampel\n  - sum-product\n", "course.yaml")
    assert [
        (diagnostic.line, diagnostic.message.rpartition(". ")[2])
        for diagnostic in check_path(course_directory)[0]
    ] == [
        (2, "Did you mean 'sample'?"),
        (3, "Did you mean 'bundled/sum-product'?"),
        (1, "Add 'sample' to course.yaml."),
    ]


def test_only_referenced_files_are_served(write_course_file, start_app):
    write_course_file("<svg/>", "images/an eye.svg")
    write_course_file("answers", "key.txt")
    write_course_file(LESSON_TEMPLATE.format("T", "![An eye](<images/an eye.svg>)"))
    client = start_app()
    image = client.get(re.search(r'<img src="(.*?)"', client.get("/lessons/lesson").text)[1])
    assert (image.text, image.headers["content-security-policy"][:7]) == ("<svg/>", "sandbox")
    for path in ("key.txt", "lesson.yaml", "images/%2e%2e/key.txt"):
        assert client.get(f"/lessons/lesson/files/{path}").status_code == 404


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("../outside.png", "outside"),
        ("link.png", "outside"),
        ("sample.yaml", "never served"),
        ("https://a.example/b.png", "other sites"),
    ],
)
def test_lesson_cannot_reference_external_or_private_files(
    write_course_file, course_directory, name, message
):
    (course_directory.parent / "outside.png").touch()
    (course_directory / "link.png").symlink_to(course_directory.parent / "outside.png")
    (diagnostic,) = check_path(write_course_file(LESSON_TEMPLATE.format("T", f"![An image]({name})")))[0]
    assert message in diagnostic.message


def test_reload_keeps_last_valid_version_after_invalid_save(write_course_file, start_app):
    write_course_file(LESSON_TEMPLATE.format("T", "first draft"))
    client = start_app()
    write_course_file(LESSON_TEMPLATE.format("T", "second draft"))
    wait_until(lambda: "second draft" in client.get("/lessons/lesson").text)
    write_course_file(LESSON_TEMPLATE.format("T", r"third $\draft$"))
    write_course_file("lessons: [", "course.yaml")
    wait_until(lambda: client.app.state.context.reloader.rejected_diagnostics)
    assert "second draft" in client.get("/lessons/lesson").text
    write_course_file(LESSON_TEMPLATE.format("T", "fourth draft"))
    write_course_file("title: Mended", "course.yaml")
    wait_until(lambda: "fourth draft" in client.get("/lessons/lesson").text)


def test_lesson_recovers_when_missing_image_is_added(write_course_file, start_app):
    write_course_file("", "images/other.png")
    write_course_file(LESSON_TEMPLATE.format("T", "![An eye](images/eye.png)"))
    client = start_app()
    assert client.get("/lessons/lesson").status_code == 503
    write_course_file("", "images/eye.png")
    wait_until(lambda: client.get("/lessons/lesson").status_code == 200)


def test_preview_answers_require_token(start_app):
    client, variant_url = (
        start_app(preview_token="secret"),
        "/preview/lessons/sample/exercises/double?number=2",
    )
    assert {
        client.get(path).status_code for path in (variant_url, "/preview?token=guess", "/preview/faults")
    } == {404}
    assert "Answers and variants" not in client.get("/lessons/sample").text
    client.get("/preview?token=secret")
    text = strip_markup(client.get(variant_url, headers=HTMX_HEADERS).text)
    assert f"The answer is {2 * int(re.search(r'twice ([0-9]+)', text)[1])}" in text


def test_empty_preview_token_is_rejected(start_app):
    assert start_app().get("/preview?token=").status_code == 404


def test_preview_rejects_non_loopback_host(monkeypatch):
    monkeypatch.setattr("socket.socket.bind", lambda *_: pytest.fail("The server tried to listen."))
    result = CliRunner().invoke(main, ["serve", "--preview", "--host", "0.0.0.0", "--port", "48913"])
    assert (result.exit_code, "only on this computer" in result.stderr) == (1, True)


def test_renamed_lesson_keeps_old_url_during_reload(write_course_file, course_directory, start_app):
    write_course_file("lessons: [sample]", "course.yaml")
    client = start_app()
    write_course_file("formerly: [sample]\n" + (course_directory / "sample.yaml").read_text(), "renamed.yaml")
    (course_directory / "sample.yaml").unlink()
    wait_until(lambda: client.app.state.context.reloader.rejected_diagnostics)
    assert client.get("/lessons/sample").status_code == 200
    write_course_file("lessons: [renamed]", "course.yaml")
    wait_until(lambda: client.get("/lessons/sample").url.path == "/lessons/renamed")
