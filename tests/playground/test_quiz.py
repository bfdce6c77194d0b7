"""The quiz's cost, counted in operations, and the lessons that it is exported in."""

import re

import pytest

from factortutor.course.checking import check_path
from factortutor.engine.bp.propagation import BeliefPropagation
from factortutor.engine.gaussian.propagation import GaussianPropagation
from tests.playground.visitor import PlaygroundClient

MAX_OPERATIONS = 500_000


def create_wide_table(variable_count):
    names = [f"x{index}" for index in range(variable_count)]
    variables = ", ".join(f"{name}: [0, 1]" for name in names)
    return f"variables: {{{variables}}}\nfactors:\n  f: {{over: [{', '.join(names)}], formula: '2+x0*x1'}}"


def limit_operations(monkeypatch, algorithm_type, get_cost, limit):
    """Fail the test as soon as the messages sent have cost more than `limit`."""
    compute_message = algorithm_type.compute_message
    total_cost = 0

    def compute_and_count(algorithm, messages, edge):
        nonlocal total_cost
        total_cost += get_cost(algorithm, edge)
        assert total_cost <= limit
        return compute_message(algorithm, messages, edge)

    monkeypatch.setattr(algorithm_type, "compute_message", compute_and_count)


def get_exercise_titles(html):
    return re.findall(r"Neighbours|From a factor|From a variable|A belief", html)


@pytest.mark.parametrize(
    ("model", "expected_titles"),
    [
        (f"{{kind: ring, size: 4, states: {list(range(15))}}}", {"Neighbours", "A belief"}),
        (f"{{kind: chain, size: 2, states: {list(range(600))}}}", {"Neighbours"}),
        (create_wide_table(13), {"Neighbours"}),
    ],
    ids=["ring", "many states", "wide table"],
)
def test_quiz_skips_large_exercises_without_computing_them(start_app, monkeypatch, model, expected_titles):
    playground = PlaygroundClient(start_app()).send(model, "yaml")
    limit_operations(monkeypatch, BeliefPropagation, BeliefPropagation.count_operations, MAX_OPERATIONS)
    assert set(get_exercise_titles(playground.send_action("tab", "quiz").text)) == expected_titles


def test_quiz_asks_about_the_small_factor_of_a_mixed_model(start_app):
    model = create_wide_table(7) + "\n  small: {over: [x0, y], table: [[1, 2], [3, 5]]}"
    playground = PlaygroundClient(start_app()).send(model.replace("{x0:", "{y: [0, 1], x0:"), "yaml")
    form = re.search(r"From a factor.*?</form>", playground.send_action("tab", "quiz").html, re.S)[0]
    assert len(re.findall(r"<td", form)) < 80


def test_quiz_runs_a_diverging_gaussian_model_only_once(start_app, monkeypatch):
    """Ten noisy sums of six unknowns: flooding does not converge within its 10,000 messages."""
    rows = [[1 + (row * column) % 3 for column in range(6)] for row in range(10)]
    model = f"{{kind: linear, H: {rows}, y: {list(range(10))}, noise: 0.01, prior: {{mean: 0, variance: 1}}}}"
    playground = PlaygroundClient(start_app()).send(model, "yaml")
    assert "error" not in playground.text.lower()
    limit_operations(monkeypatch, GaussianPropagation, lambda algorithm, edge: 1, 10_000)
    assert "Nothing in this graph can be worked by hand" in playground.send_action("tab", "quiz").text


@pytest.mark.parametrize("product", ["f(x,y) g(x,y)", "f(x) g(x)", "f(a,b) g(b,c) h(c,a)"])
@pytest.mark.slow
def test_downloaded_lesson_passes_check_without_warnings(start_app, tmp_path, product):
    lesson = PlaygroundClient(start_app()).send(product, "product").download("lesson.yaml")
    (path := tmp_path / "mine.yaml").write_text(lesson)
    assert check_path(path)[0] == []
    assert "type: marginal" in lesson


def test_lesson_with_impossible_evidence_is_not_offered_for_download(start_app):
    model = "variables: {x: [0, 1]}\nfactors: {f: {over: [x], table: [1, 0]}}\nobserved: {x: 1}"
    playground = PlaygroundClient(start_app()).send(model, "yaml")
    response = playground.client.get("/playground/download/lesson.yaml", params={"state": playground.state})
    assert (response.status_code, "probability zero" in response.text) == (400, True)
