"""The playground over HTTP: editing, importing, running, quizzes, sharing and downloads."""

import json
import re
import shutil
import subprocess
from html import unescape
from xml.etree import ElementTree

import pytest
from sqlalchemy import func, select

from factortutor.course.checking import check_path
from factortutor.course.course import BUNDLED_COURSE_DIRECTORY
from factortutor.db import tables
from factortutor.formats.files import parse
from factortutor.markup.markdown import strip_markup
from factortutor.playground.session import PlaygroundState
from tests import oracle
from tests.pages import ExerciseClient
from tests.playground.visitor import PlaygroundClient

PAIR = """
variables: {a: [0, 1], b: [0, 1], c: [0, 1]}
factors:
  g: {over: [a], table: [1, 3]}
  f: {over: [a, b], table: [[1, 2], [3, 4]]}
  h: {over: [b, c], table: [[2, 1], [1, 2]]}
observed: {c: 1}
"""
# p(a) ∝ g(a) Σ_b f(a,b) h(b,1) = (1·(1+4), 3·(3+8)) = (5, 33)
MARGINAL_A = [5 / 38, 33 / 38]

SPECIAL_NAMES = [
    "<img src=x onerror=alert(1)>",
    r"$\bad{$ \input{/x} %",
    "a_b^c~#&'\"",
    "[x](javascript:1) *{{ 7*7 }}*",
    "αé中😀",
    "`x` </script> |",
]
DISPLAYED_TO_SOURCE_CHARACTERS = str.maketrans("\xa0ˆ˜’”‘", " ^~'\"`")


def create_special_names_model(has_loop):
    a, b, c, f, g, h = (json.dumps(name, ensure_ascii=False) for name in SPECIAL_NAMES)
    table = "table: [[1, 2], [5, 3]]"
    return (
        f"variables: {{{a}: [{f}, {b}], {b}: [{a}, {b}], {c}: [{g}, {h}]}}\n"
        f"factors: {{{f}: {{over: [{a}, {b}], {table}}}, {g}: {{over: [{b}, {c}], {table}}},\n"
        f"  {h}: {{over: {f'[{c}, {a}], {table}' if has_loop else f'[{c}], table: [1, 4]'}}}}}\n"
    )


def create_long_chain(length, seed=0):
    factors = "".join(
        f"  f{k}: {{over: [x{k}], table: [{hash((k, seed)) % 9973}, 1]}}\n" for k in range(length)
    )
    return f"variables: {{{', '.join(f'x{k}: [0, 1]' for k in range(length))}}}\nfactors:\n{factors}"


@pytest.fixture
def playground(start_app):
    client = start_app()
    client.get("/playground")
    return PlaygroundClient(client).send(PAIR, "yaml")


def test_canvas_product_and_yaml_stay_synchronized(playground):
    assert playground.get_data_attribute("product") == "g(a) f(a,b) h(b,c)"
    assert "A tree Girth ∞ Treewidth at most 1" in playground.statistics_text
    playground.send_action("join", "c", "a")
    assert playground.get_data_attribute("product") == "g(a) f(a,b) h(b,c) f1(c,a)"
    assert "1 loop Girth 6 Treewidth at most 2" in playground.statistics_text
    playground.send("g(a) f(a,b) h(b,c)", "product")
    assert "f1" not in playground.get_data_attribute("yaml")
    assert (
        playground.send_action("tab", "run").go_to_step(99).beliefs("a")
        == [f"{p:.4f}" for p in MARGINAL_A] * 2
    )


def test_edit_during_run_updates_model(playground):
    playground.send_action("tab", "run").go_to_step(99).send_action("observe", "c").send_action(
        "table", "g", "1", "1"
    )
    assert playground.beliefs("a")[:2] == ["0.3000", "0.7000"]
    assert "A tree" in playground.send_action("merge", "f", "h").statistics_text
    text = playground.send_action("tab", "build").get_data_attribute("yaml")
    assert "observed" not in text
    assert "'f*h': {over: [a, b, c], table: [[[2, 1], [2, 4]], [[6, 3], [4, 8]]]}" in text


def test_invalid_yaml_is_kept_with_last_valid_graph(playground):
    playground.send(invalid_yaml := PAIR.replace("[b, c]", "[b, d]"), "yaml")
    assert "Line 6 There is no variable 'd'" in playground.text
    assert (playground.get_data_attribute("yaml"), playground.get_data_attribute("product")) == (
        invalid_yaml,
        "g(a) f(a,b) h(b,c)",
    )
    assert "Line 6" in playground.client.get("/playground", params={"state": playground.state}).text
    assert "overwrite what you typed" in playground.send_action("add", "variable").refused
    assert playground.send_action("revert").get_data_attribute("yaml") == PAIR


@pytest.mark.parametrize("action", [("tab", "run"), ("tab", "quiz"), ("share",), ("download",)])
def test_yaml_error_blocks_actions_that_would_use_older_numbers(playground, action):
    playground.send(PAIR.replace("[1, 3]", "[9, 9, 9]"), "yaml")
    assert "error at line 4" in playground.send_action(*action).refused
    assert not playground.send_action("revert").send_action(*action).refused


def test_yaml_error_blocks_download_and_evidence_file(playground):
    playground.send(invalid_yaml := PAIR.replace("[1, 3]", "[9, 9, 9]"), "yaml")
    response = playground.client.get("/playground/download/model.uai", params={"state": playground.state})
    assert (response.status_code, "error at line 4" in response.text) == (400, True)
    assert "error at line 4" in playground.send("a=0", "open", "e.evid").refused
    assert playground.send_action("tab", "build").get_data_attribute("yaml") == invalid_yaml


def test_link_to_run_with_yaml_error_opens_with_warning(playground):
    state = PlaygroundState(model="=" + PAIR, typed="=variables: [", tab="run").to_token()
    page = strip_markup(playground.client.get("/playground", params={"state": state}).text)
    assert "Belief propagation" in page
    assert "last version without errors" in page


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.uai", "MARKOV\n1\n2\n1\n1 0\n2\n1 x\n", "m.uai:7:3: 'x' is not a table entry"),
        (
            "m.yaml",
            "variables: {a: [0]}\nfactors: {f: {over: [b], table: 1}}",
            "m.yaml:2:22: There is no variable",
        ),
        ("h.txt", "110\n0x1\n", "h.txt:2:"),
        ("m.bif", "é".encode("utf-16"), "m.bif:1:1: This file is not UTF-8"),
        ("m.yaml", " \n", "m.yaml:1:1: This file is empty"),
        ("m.pdf", "x", "m.pdf:1:1: A file's ending gives its format"),
        ("m.yaml", "#" * 1_000_001, "1,000,000 bytes"),
        ("m.yaml", "{kind: chain, size: 1001}", "2,000 nodes"),
        ("m.yaml", "{kind: file, file: ../x.yaml}", "Only a lesson can name a file"),
        ("m.uai", "MARKOV 30 " + "2 " * 30 + "1 30 " + " ".join(map(str, range(30))), "limit of 524,288"),
        ("h.txt", "1" * 1500, "3,001 nodes"),
        ("e.evid", "d=1", "e.evid:1:"),
    ],
    ids=lambda value: str(value)[:12],
)
@pytest.mark.slow
def test_invalid_file_reports_position_and_leaves_state_unchanged(playground, name, content, message):
    old_state = playground.state
    assert message in playground.send(content, "open", name).refused
    assert playground.state == old_state


def test_code_defaults_to_decoder_and_evidence_extends_model(playground):
    assert "observed: {c: 1, a: 0}" in playground.send("a=0", "open", "e.evid").get_data_attribute("yaml")
    assert (
        playground.send("1,1,0\r\n0,1,1\r\n", "open", "H.csv").send_action("tab", "run").methods[0]
        == "tanner"
    )


@pytest.mark.parametrize("name", ["model.yaml", "lesson.yaml", "model.uai"])
def test_download_round_trips_to_same_marginals(playground, name):
    reloaded = PlaygroundClient(playground.client).send(playground.download(name), "open", name)
    graph = parse(reloaded.download("model.yaml"), "model.yaml")
    assert next(iter(oracle.solve_by_enumeration(graph)[1].values())) == pytest.approx(MARGINAL_A)


def test_downloaded_lesson_has_no_errors(playground, tmp_path):
    (tmp_path / "mine.yaml").write_text(playground.download("lesson.yaml"))
    diagnostics, _ = check_path(tmp_path / "mine.yaml", variant_count=3)
    assert [diagnostic for diagnostic in diagnostics if not diagnostic.warning] == []


def test_quiz_grades_answers_on_current_model(playground):
    playground.send_action("tab", "quiz")
    name = re.search(r'<form id="(quiz-\d+)"(?:(?!</form>).)*The partition function', playground.html, re.S)[
        1
    ]
    page = f"/playground?state={playground.state}"
    assert ExerciseClient(playground.client, name, page).check(37).status.startswith("Not yet")
    assert ExerciseClient(playground.client, name, page).check(38).status.startswith("Correct")
    assert ExerciseClient(playground.client, name, page).status.startswith("Correct")
    assert playground.client.get("/progress").status_code == 200


def test_comparison_shows_loopy_beliefs_and_exact_marginals(playground):
    """Three bits in a ring, with attractive factors that are biased towards 0."""
    ring = "{over: [%s], table: [[3, 1], [1, 2]]}"
    factors = ", ".join(f"{a}{b}: {ring % f'{a}, {b}'}" for a, b in ("xy", "yz", "zx"))
    playground.send(f"variables: {{x: [0, 1], y: [0, 1], z: [0, 1]}}\nfactors: {{{factors}}}", "yaml")
    playground.send_action("tab", "run").send_action("method", "comparison")
    # Z = 27 + 3·3 + 3·2 + 8 = 50, and x = 0 takes 27 + 2·3 + 2. BP gives the squared leading eigenvector.
    assert re.search(r"exact 3\.9120 .* 0\.7000 0\.7236 0\.7000", playground.text)


@pytest.mark.parametrize("has_loop", [False, True])
@pytest.mark.slow
def test_names_are_escaped_in_every_method_and_exercise(playground, has_loop):
    def assert_names_escaped(html):
        assert "<img" not in html
        assert "</script> |" not in html
        assert 'href="javascript' not in html
        assert not re.search(r"\b49\W*</(em|mtext)|<em>\W*7|<code>", html)
        assert not re.search(r"\\text\b", strip_markup(html))
        return html

    assert not playground.send(create_special_names_model(has_loop), "yaml").refused
    assert "Line" not in playground.text
    for name in SPECIAL_NAMES:
        assert_names_escaped(playground.send_action("choose", name).html)
    for method in playground.send_action("tab", "run").methods:
        playground.send_action("method", method)
        assert "cannot run" not in assert_names_escaped(playground.html)
        assert not playground.refused
        actions = re.findall(r"<button[^>]*data-action='(.*?)'", playground.html.partition("figure-state")[2])
        state = playground.state
        for step in (1, 2, 3, 4, 999):
            assert playground.go_to_step(step).reply.status_code == 200
            assert not playground.refused, method
            assert_names_escaped(playground.html)
        for action in actions:
            playground.state, playground.step = state, 1
            assert playground.send_action(*json.loads(unescape(action))).reply.status_code == 200
            assert "LaTeX" not in assert_names_escaped(playground.html)
        playground.state = state
    page = f"/playground?state={playground.send_action('tab', 'quiz').state}"
    for name in re.findall(r'<form id="(quiz-\d+)"', playground.html):
        exercise = ExerciseClient(playground.client, name, page)
        while 'value="hint' in exercise.html:
            assert_names_escaped(exercise.request_hint().html)


def test_names_are_escaped_in_svg_and_yaml(playground):
    drawing = ElementTree.fromstring(
        playground.send(create_special_names_model(True), "yaml").download("graph.svg")
    )
    texts = [
        "".join(text.itertext()).translate(DISPLAYED_TO_SOURCE_CHARACTERS)
        for text in drawing.findall("{*}text")
    ]
    assert sorted(texts) == sorted(SPECIAL_NAMES)
    assert (
        list(parse(playground.send_action("add", "variable").download("model.yaml"), "m.yaml").factors)
        == SPECIAL_NAMES[3:]
    )


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "model", [create_special_names_model(True), "{kind: chain, size: 400}"], ids=["special names", "wide"]
)
@pytest.mark.slow
def test_tikz_export_compiles(playground, tmp_path, model):
    (tmp_path / "graph.tex").write_text(
        playground.send(model, "yaml").send_action("tab", "run").go_to_step(7).download("graph.tex")
    )
    command = ["pdflatex", "-no-shell-escape", "-halt-on-error", "-interaction=nonstopmode", "graph.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert result.returncode == 0, result.stdout[-1500:]
    assert "(1 page" in result.stdout


def test_small_model_is_inlined_and_large_model_is_shared(playground, start_app):
    database = playground.send_action("share").client.app.state.context.database
    with database.open_connection() as connection:
        assert connection.scalar(select(func.count()).select_from(tables.learners)) == 0
    playground.send(create_long_chain(200), "yaml").send_action("share")
    assert len(playground.state) < 100
    assert "200 variables" in start_app().get("/playground", params={"state": playground.state}).text
    playground.client.post("/me/erase")
    assert "no longer stored" in start_app().get("/playground", params={"state": playground.state}).text
    assert "cut short" in start_app().get("/playground", params={"state": playground.state[:-9]}).text


@pytest.mark.slow
def test_every_course_figure_runs_in_playground(start_app):
    client = start_app(lessons=BUNDLED_COURSE_DIRECTORY)
    for lesson in client.app.state.context.course.iter_lessons():
        for name in lesson.figures:
            page = client.get(f"/playground/from/{lesson.id}/{name}")
            assert page.status_code == 200
            assert re.search(r'role="alert">(.*?)<', page.text)[1] == "", (lesson.id, name)
            assert 'class="controls method"' in page.text
            assert "cannot run" not in page.text, (lesson.id, name)


def test_gallery_excludes_exercise_only_models(start_app, write_course_file):
    model = "{variables: {x: [0, 1]}, factors: {f: {over: [x], table: [1, 2]}}}"
    blocks = "[{type: graph, model: shown}, {type: marginal, id: e, model: secret}]"
    write_course_file(f"title: T\nmodels: {{shown: {model}, secret: {model}}}\nblocks: {blocks}")
    client = start_app()
    assert "T: shown" in (page := client.get("/playground/gallery").text)
    assert "secret" not in page
    assert client.get("/playground/gallery/lesson/secret").status_code == 404
    assert (
        PlaygroundClient(client).send_action("exhibit", "lesson", "shown").get_data_attribute("product")
        == "f(x)"
    )
    assert PlaygroundClient(client).send_action("exhibit", "lesson", "secret").reply.status_code == 404
