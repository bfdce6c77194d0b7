"""Read and write evidence files, which hold `name=state` lines or UAI's index pairs."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ..common.errors import InputError
from ..engine.graphs.discrete import FactorGraph
from .reader import SourceReader, TokenReader
from .uai import remove_c_comments

_CONTENT_LINE = re.compile(r"^[^\S\n]*+([^#\n].*)", re.MULTILINE)
_TRAILING_COMMENT = re.compile(r"\s#.*")


class _Observation(NamedTuple):
    variable: str
    state: str
    position: int


def read_evidence(path: Path, text: str, graph: FactorGraph) -> dict[str, str]:
    """Return the observed state of each variable that the file lists. The content gives the format."""
    token_reader = TokenReader(path, remove_c_comments(text))
    if "=" in token_reader.text or not token_reader.tokens:  # `c = yes` is an observation, not a comment
        token_reader = TokenReader(path, text)
    if "=" in token_reader.text:
        reader = SourceReader(path, text)
        return _collect_observations(reader, _read_named_observations(reader, graph))
    return _collect_observations(token_reader, _read_uai_observations(token_reader, graph))


def format_uai_evidence(graph: FactorGraph) -> str:
    """Format the graph's evidence with the variable and state indices of its UAI file."""
    pairs = [
        f"{index} {graph.get_state_index(name, graph.evidence[name])}"
        for index, name in enumerate(graph.variables)
        if name in graph.evidence
    ]
    return " ".join([str(len(pairs)), *pairs]) + "\n"


def _collect_observations(reader: SourceReader, observations: Iterable[_Observation]) -> dict[str, str]:
    evidence: dict[str, str] = {}
    for variable, state, position in observations:
        if evidence.setdefault(variable, state) != state:
            message = f"'{variable}' is observed as both '{evidence[variable]}' and '{state}'. Keep one."
            raise reader.build_error(position, message, code="conflicting-evidence")
    return evidence


def _read_named_observations(reader: SourceReader, graph: FactorGraph) -> Iterator[_Observation]:
    for line in _CONTENT_LINE.finditer(reader.text):
        position = line.start(1)
        variable, separator, state = (part.strip() for part in line[1].partition("="))
        if not separator:
            message = "Write one observation to a line, as name=state."
            raise reader.build_error(position, message, code="invalid-observation")
        if state not in graph.variables.get(variable, ()):  # a state's name may contain `#`
            state = _TRAILING_COMMENT.sub("", state).strip()
        try:
            graph.get_state_index(variable, state)
        except InputError as error:
            raise reader.build_error(position, str(error), code=error.code) from None
        yield _Observation(variable, state, position)


def _read_uai_observations(reader: TokenReader, graph: FactorGraph) -> Iterator[_Observation]:
    if not reader.text.strip():
        message = "This evidence file is empty. If nothing is observed, write `0` in it."
        raise reader.build_error(0, message, code="empty-file")
    if not reader.tokens:
        return
    variables = list(graph.variables)
    for _ in range(_read_observation_count(reader)):
        variable_index = reader.read_integer("the number of a variable")
        token = str(variable_index)
        is_in_range = variable_index < len(variables)
        if token in graph.variables and not (is_in_range and variables[variable_index] == token):
            message = f"{token} may be a variable's name or its position. Write {token}=STATE lines."
            raise reader.build_token_error(message, code="ambiguous-evidence")
        if not is_in_range:
            message = f"There is no variable {variable_index}. They run from 0 to {len(variables) - 1}."
            raise reader.build_token_error(message, code="index-out-of-range")
        variable = variables[variable_index]
        states = graph.variables[variable]
        state_index = reader.read_integer("the number of a state")
        if state_index >= len(states):
            message = f"'{variable}' has no state {state_index}. Its states run from 0 to {len(states) - 1}."
            raise reader.build_token_error(message, code="index-out-of-range")
        yield _Observation(variable, states[state_index], reader.position)


def _read_observation_count(reader: TokenReader) -> int:
    """Read the number of observations, after the optional number of samples, which must be 1.

    One sample, `count variable state …`, has an odd number of tokens. An even number therefore means that
    the number of samples comes first.
    """
    if not reader.tokens[0].isdigit():
        message = "Write evidence as name=state lines, or as UAI's numbers: a count, then pairs."
        raise reader.build_error(0, message, code="invalid-observation")
    lines = [line.split() for line in reader.text.replace("#", "").split("\n") if line.split()]
    first_line, *other_lines = lines
    count = reader.read_integer("the number of observations")
    if len(first_line) == 1 and count > 1 and count == len(other_lines) and all(map(_is_sample, other_lines)):
        message = f"This file holds {count} samples of evidence. Keep the line of only one."
        raise reader.build_token_error(message, code="multiple-samples")
    if lines == [["1", "0"]]:
        message = "This may be an empty sample or half an observation. Write `0`, or `1 VARIABLE STATE`."
        raise reader.build_token_error(message, code="ambiguous-evidence")
    if count == 1 and len(reader.tokens) % 2 == 0:
        count = reader.read_integer("the number of observations")
    if reader.remaining_token_count != 2 * count:
        raise reader.build_token_error(
            f"{count} observation(s) need {2 * count} numbers, a variable and a state for each, "
            f"but {reader.remaining_token_count} follow. Correct the count or the pairs.",
            code="wrong-observation-count",
        )
    return count


def _is_sample(tokens: list[str]) -> bool:
    """Return whether the tokens are a count followed by that many pairs."""
    return len(tokens) % 2 == 1 and tokens[0] == str(len(tokens) // 2)
