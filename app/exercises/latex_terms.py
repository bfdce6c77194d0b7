"""The formatting that vector, LLR and Gaussian derivations share.

Inline math cannot wrap, so long arithmetic is a list of *segments*: formulas between which a line may break.
A *tint* is the index of the color that links an incoming message to its values.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from ..markup.notation import apply_tint


class DerivationLine(NamedTuple):
    """One labeled quantity: the segments of its arithmetic, and its value as LaTeX."""

    label: str
    segments: Sequence[str]
    result: str


def truncate_terms(terms: Iterable[str], max_count: int, ellipsis: str = r"\cdots") -> list[str]:
    """Return the first `max_count` terms, followed by `ellipsis` if there are more."""
    displayed = list(islice(terms, max_count + 1))
    if len(displayed) > max_count:
        displayed[-1] = ellipsis
    return displayed


def apply_tints(terms: Iterable[str], tints: Iterable[int | None]) -> Iterable[str]:
    """Color each term lazily. A tint of None leaves its term unchanged."""
    return (term if tint is None else apply_tint(term, tint) for term, tint in zip(terms, tints, strict=True))


def prefix_operator(terms: Sequence[str], operator: str) -> list[str]:
    """Return `terms` as segments, with `operator` before each but the first."""
    # The empty group gives the operator the spacing of a binary one.
    return [*terms[:1], *(f"{{}} {operator} {term}" for term in terms[1:])]


def enclose_segments(segments: Sequence[str], opening: str, closing: str) -> list[str]:
    """Return `segments` with `opening` before the first and `closing` after the last."""
    enclosed = list(segments)
    enclosed[0] = opening + enclosed[0]
    enclosed[-1] += closing
    return enclosed


def append_result(segments: Sequence[str], result: str) -> list[str]:
    """Return `segments` followed by "= `result`", unless they are just `result` already."""
    if list(segments) == [result]:
        return [result]
    return [*segments, f"{{}} = {result}"]
