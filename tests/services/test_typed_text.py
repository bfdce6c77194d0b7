"""Invisible and control characters in names, titles and numbers."""

import pytest

from factortutor.common.errors import InputError
from factortutor.services import form_parsing
from tests.services.users import PASSWORD


@pytest.mark.parametrize(
    "text",
    [
        "علی\u200cرضا",  # zero-width non-joiner
        "דוד\u200f (Dave)",  # right-to-left mark
        "Müller\u00adLüdenscheidt",  # soft hyphen
        "สม\u200bชาย",  # zero-width space
        "ᠨᠠᠷ\u180eᠠ",  # Mongolian vowel separator
    ],
)
def test_line_keeps_format_characters(text):
    assert form_parsing.parse_line(text, "a name") == text


@pytest.mark.parametrize(
    "text", ["a\x00b", "a\x1bb", "a\u202eb", "a\u2067b", "a\ud800b", "\u200c", "\u200b \u00ad"]
)
def test_line_rejects_controls_and_invisible_text(text):
    with pytest.raises(InputError, match="a name"):
        form_parsing.parse_line(text, "a name")


def test_numbers_ignore_pasted_invisible_characters():
    assert form_parsing.parse_integer("\u200e12\u00a0", "the attempts", 1, 100) == 12
    assert form_parsing.parse_points("\ufeff2.5", "the points") == 2.5


def test_pasted_number_and_title_can_be_retyped(class_fixture, ada):
    class_fixture.student(ada, "Ana\u00a0Sá", "\u200e1001\ufeff")
    assert "Ana Sá" in class_fixture.browser().submit("/signin", login="1001", password=PASSWORD).read_page(
        "/account"
    )
    ada.create_class("Signal\u00adtheorie\u00a0I").submit(f"{ada.home}/erase", title="Signaltheorie I")
