"""Released links to figures and to the playground show the same settings and the same numbers."""

import math
import re
from html import unescape

import pytest

from tests.compatibility.golden import HTMX_HEADERS, assert_preserved, load_golden
from tests.compatibility.responses import (
    decode_state,
    extract_control_values,
    extract_results,
    extract_state_token,
)

# Golden numbers, by figure, that measure an algorithm's cost and not its result.
IGNORED_RESULTS = {
    "extra/compare": {79}
}  # belief propagation's iteration count, which depends on its tolerance


def assert_same_view(html, entry):
    """Assert that `html` has the state, control values and results of a golden entry. It may have more."""
    assert_preserved(decode_state(extract_state_token(html)), decode_state(entry["token"]))
    controls = extract_control_values(html)
    assert [value for value in entry["controls"] if value not in controls] == []
    results = extract_results(html)
    ignored = IGNORED_RESULTS.get(entry.get("figure"), set())
    missing = [
        expected
        for expected in entry["results"]
        if not any(math.isclose(actual, expected, rel_tol=2e-5, abs_tol=1e-12) for actual in results)
    ]
    assert set(missing) <= ignored


@pytest.mark.parametrize("entry", load_golden("figures"), ids=lambda entry: entry["type"])
def test_figure_token_shows_the_same_view(client, entry):
    lesson_id, figure_id = entry["figure"].split("/")
    form = {"state": entry["token"], "step": entry["step"], "action": "[]"}  # an empty action redraws
    response = client.post(f"/lessons/{lesson_id}/figures/{figure_id}", data=form, headers=HTMX_HEADERS)
    assert response.status_code == 200
    assert_same_view(response.text, entry)


@pytest.mark.parametrize("entry", load_golden("playground"), ids=lambda entry: entry["name"])
def test_playground_token_shows_the_same_model(client, entry):
    query = {"state": entry["token"], "step": entry["step"]}
    page = client.get("/playground", params=query).text
    assert_same_view(page, entry)
    if entry["typed"]:
        assert entry["typed"] in map(unescape, re.findall(r"<textarea[^>]*>\n?(.*?)</textarea>", page, re.S))
    else:
        assert client.get("/playground/download/model.yaml", params=query).text == entry["model"]
