"""Released revisions, digests, names in formulas and environment variables keep their meaning."""

import re

import pytest

from tests.compatibility import adapter
from tests.compatibility.golden import load_golden
from tests.compatibility.responses import parse_numbers

# Bundled exercises, as `lesson/id`, whose graded content was changed on purpose or that were removed.
# Students' earlier work on them stops counting. A moved or renamed exercise needs `formerly` instead.
REVISED_EXERCISES: set[str] = set()


def test_bundled_exercises_keep_their_revisions():
    current = adapter.compute_revisions()
    changed = {name for name, revision in load_golden("revisions").items() if current.get(name) != revision}
    assert changed == REVISED_EXERCISES


def test_digests_are_unchanged():
    entries = load_golden("digests")
    assert [adapter.compute_digest(entry["value"]) for entry in entries] == [
        entry["digest"] for entry in entries
    ]


def test_quantities_and_functions_in_formulas_have_the_same_values(client):
    expected = load_golden("formulas")
    quoted_values = re.findall(r"BEGIN(.*?)END", client.get("/lessons/formulas").text, re.S)
    assert dict(zip(expected, map(parse_numbers, quoted_values), strict=True)) == expected


@pytest.mark.parametrize(("variable", "option"), load_golden("environment").items())
def test_environment_variable_sets_the_same_option(variable, option):
    serve = adapter.COMMAND_LINE.get_command(None, "serve")
    assert [parameter.envvar for parameter in serve.params if option in parameter.opts] == [variable]
