"""A registry maps each name to exactly one value."""

import pytest

from factortutor.common.registry import Registry


def test_values_are_listed_in_registration_order():
    registry = Registry[int]()
    registry.register("b", 1)
    registry.register("a", 2)
    assert list(registry.items()) == [("b", 1), ("a", 2)]


def test_duplicate_name_is_rejected_and_keeps_first_value():
    registry = Registry[str]()
    registry.register("plot", "first")
    with pytest.raises(ValueError, match=r"'plot'.*'first'.*'second'"):
        registry.register("plot", "second")
    assert registry == {"plot": "first"}
