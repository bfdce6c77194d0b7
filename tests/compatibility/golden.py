"""Loading the golden files, and comparing current values with them."""

import json
from pathlib import Path

import pytest

GOLDEN_DIRECTORY = Path(__file__).with_name("96965c8")
HTMX_HEADERS = {"HX-Request": "true"}


def load_golden(name):
    """Return the contents of one JSON file in GOLDEN_DIRECTORY."""
    return json.loads((GOLDEN_DIRECTORY / f"{name}.json").read_text(encoding="utf-8"))


SESSION = load_golden("session")


def assert_preserved(actual, expected, path=""):
    """Assert that `actual` equals `expected`, except that mappings may gain keys and floats may round."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{path}/{key} is missing"
            assert_preserved(actual[key], value, f"{path}/{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), f"{path} has {len(actual)} items, expected {len(expected)}"
        for index, (actual_item, expected_item) in enumerate(zip(actual, expected, strict=True)):
            assert_preserved(actual_item, expected_item, f"{path}/{index}")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-9), path
    else:
        assert actual == expected, path
