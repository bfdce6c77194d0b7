"""Classify the characters of names and titles. `str.isprintable` rejects some that real names contain."""

import unicodedata

# Embeddings, overrides and isolates, which can reorder the text that follows them on a page.
_BIDI_CONTROLS = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def is_control_character(character: str) -> bool:
    """Return whether `character` is a control, a bidi control, a line break, a surrogate or unassigned."""
    return character in _BIDI_CONTROLS or unicodedata.category(character) in ("Cc", "Zl", "Zp", "Cs", "Cn")


def has_control_character(text: str) -> bool:
    """Return whether `is_control_character` holds for any character of `text`."""
    return any(map(is_control_character, text))


def remove_invisible_characters(text: str, keep: str = "") -> str:
    """Remove format characters, such as soft hyphens and direction marks, except controls and `keep`."""
    return "".join(
        character
        for character in text
        if unicodedata.category(character) != "Cf" or character in keep or is_control_character(character)
    )
