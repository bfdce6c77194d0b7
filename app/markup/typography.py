"""Normalization of arithmetic that is typed, or pasted from a word processor, a PDF or LaTeX."""

import re
import unicodedata

from ..common.errors import InputError
from .formula import SUPERSCRIPT_PATTERN, SUPERSCRIPT_TO_ASCII

_SYMBOLS = str.maketrans(
    dict.fromkeys("−–—‐‑‒﹣", "-")
    | dict.fromkeys("∗✕✖⨯", "*")
    | dict.fromkeys("⋅∙•", "·")
    | dict.fromkeys("÷⁄∕", "/")
    | {"×": " x ", "ˆ": "^", "٫": ".", "٪": "%", "≤": "<=", "≥": ">=", "≠": "!=", "⏨": "e"}
)
_LATEX_COMMANDS = {"times": " x ", "cdot": "*", "div": "/", "left": "", "right": "", "approx": "≈"}
_VULGAR_FRACTION = re.compile(r"(?:(?<![0-9.,^])([0-9]+) ?)?([¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+)")
_GROUPED_DIGITS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(?:[\u00a0\u2009\u202f'’][0-9]{3})+(?![0-9])")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac\s*\{([^{}]*)\}\s*\{([^{}]*)\}")
_LATEX_GROUP = re.compile(r"(\^|\\sqrt)\s*\{([^{}]*)\}")
_ASSIGNMENT = re.compile(r"^(?:(?![eπ]\b)[^\W\d]\w*\s*)?[=≈~](?!=)")


def normalize_typography(text: str) -> str:
    r"""Return `text` as lower-case arithmetic, without a leading `x =`.

    A multiplication cross becomes `x` and a raised dot `·`, since the caller must disambiguate those.

    >>> normalize_typography("p = ２²³ − 1½"), normalize_typography(r"$\frac{1}{4}$")
    ('2^(23) - (1+1/2)', '((1)/(4))')
    """
    text = "".join(character for character in text if unicodedata.category(character) != "Cf")
    text = _GROUPED_DIGITS.sub(lambda match: re.sub("[^0-9]", "", match[0]), text)
    text = _VULGAR_FRACTION.sub(_expand_fraction, text)
    text = SUPERSCRIPT_PATTERN.sub(lambda match: f"^({match[0].translate(SUPERSCRIPT_TO_ASCII)})", text)
    text = re.sub(r"log_?(₂|₁₀|ₑ)", lambda match: f"log{unicodedata.normalize('NFKC', match[1])} ", text)
    for character in text:
        # NFKC would move these to the baseline, and read 101₂ as 1012.
        if unicodedata.decomposition(character).startswith(("<sub>", "<super>", "<circle>")):
            raise InputError(
                f"“{character}” cannot be read here. Type a decimal number, with ^ for a power.",
                code="unsupported-character",
            )
    text = unicodedata.normalize("NFKC", text.translate(_SYMBOLS)).translate(_SYMBOLS).lower()
    text = re.sub(r"\d", lambda match: str(int(match[0])), text)
    text = _translate_latex_to_ascii(text.strip())
    text = re.sub(r"log_(?:\{(2|10|e)\}|(2|10|e))", r"log\1\2 ", text)
    text = re.sub(r"\b(np|numpy|math)\.(?=[a-z])", "", text)
    return _ASSIGNMENT.sub("", text.strip()).strip()


def _expand_fraction(match: re.Match[str]) -> str:
    fraction = unicodedata.normalize("NFKC", match[2])
    return f"({match[1]}+{fraction})" if match[1] else f"({fraction})"


def _translate_latex_to_ascii(text: str) -> str:
    text = re.sub(r"^(?:\$+(.+?)\$+|\\\((.+)\\\))$", r"\1\2", text)
    if re.search(r"[0-9]\s*\\[dt]?frac\s*\{[0-9]+\}\s*\{[0-9]+\}", text):
        raise InputError(
            "Is this a mixed number or a product? Put + or * before the fraction.", code="ambiguous-number"
        )
    if "\\sqrt[" in text:
        raise InputError("Type this root as a power, as in 8^(1/3).", code="unsupported-root")
    text, previous = text.replace("{,}", ",").replace("\\%", "%"), ""
    while text != previous:
        previous = text
        text = _LATEX_GROUP.sub(r"\1(\2)", _LATEX_FRACTION.sub(r"((\1)/(\2))", text))
    text = re.sub(r"\\[,;! ]", " ", text)
    return re.sub(r"\\([a-z]+)", lambda match: _LATEX_COMMANDS.get(match[1], f" {match[1]}"), text)
