"""Format characters and control characters in the names of a model."""

import pytest

from factortutor.common.errors import InputError
from factortutor.figures.base import parse_action
from factortutor.markup.settings import validate_name


@pytest.mark.parametrize("name", ["wet\u00a0grass", "می\u200cبارد"])
def test_name_may_contain_a_no_break_space_or_a_joiner(name):
    assert validate_name(name) == name
    assert parse_action(f'["rename", "x", "{name}"]') == ("rename", "x", name)


@pytest.mark.parametrize("name", ["a\u202eb", "a\u2028b", "a\x00", "\u200c"])
def test_name_rejects_controls_and_invisible_text(name):
    with pytest.raises(InputError):
        validate_name(name)
