"""Parsing and formatting of a code's words, bits and parity-check matrix."""

from collections.abc import Iterable

from ...common.errors import InputError
from ...exercises.answer_keys.selections import format_list
from ...markup.notation import format_symbol
from ...telecom.codes import ParityCode


def parse_binary_word(text: str, code: ParityCode) -> tuple[int, ...]:
    """Parse `code.n` binary digits, ignoring whitespace."""
    digits = "".join(text.split())
    if len(digits) != code.n or set(digits) - {"0", "1"}:
        raise InputError(
            f"A word of this code has {code.n} digits, each 0 or 1.",
            code="invalid-binary-word",
            key_path=("word",),
        )
    return tuple(map(int, digits))


def format_parity_check_matrix(code: ParityCode) -> str:
    """Format H as a displayed LaTeX equation."""
    rows = r" \\ ".join(" & ".join(map(str, row)) for row in code.matrix.tolist())
    return rf"$$H = \begin{{pmatrix}} {rows} \end{{pmatrix}}$$"


def get_bit_names(bits: Iterable[int]) -> tuple[str, ...]:
    """Return the variable names of zero-based `bits`, in increasing order."""
    return tuple(f"x{bit + 1}" for bit in sorted(bits))


def format_bit_list(bits: Iterable[int]) -> str:
    """Format zero-based `bits` as a Markdown list of symbols."""
    return format_list(f"${format_symbol(name)}$" for name in get_bit_names(bits))
