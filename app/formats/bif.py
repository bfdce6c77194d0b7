"""Read BIF, the Bayesian Interchange Format, in the dialects of bnlearn, pgmpy, aGrUM and JavaBayes."""

import re
from itertools import groupby
from pathlib import Path

from ..engine.graphs.discrete import FactorGraph
from ..markup.diagnostics import FileError
from .conditionals import (
    BayesianNetworkBuilder,
    ConditionalTable,
    ProbabilityRow,
    VariableDeclaration,
    VariableProperty,
    find_observed_state,
)
from .reader import SourceReader

_PUNCTUATION = frozenset("{}()[];,|")
_WHITESPACE_AND_COMMENTS = r"(?:\s+|//[^\n]*|/\*.*?\*/)*+"
_WORD_PART = r"""[^\s{}()\[\];,|"/]+|/(?![/*])"""
_BRACKETED = r"[(\[][^{}()\[\];|\"\n]*+[)\]]"
# A quoted name, a word such as >=7.5 or Asy/Patch, a punctuation character, or the end of the text.
_TOKEN = re.compile(rf"""{_WHITESPACE_AND_COMMENTS}("[^"\n]*"|(?:{_WORD_PART})++|/\*|.|\Z)""", re.DOTALL)
# A token where a name is expected. A name may contain brackets, as in the interval (0, 5] or in rain(mm).
_NAME_TOKEN = re.compile(
    rf"""{_WHITESPACE_AND_COMMENTS}("[^"\n]*"|(?:{_WORD_PART}|{_BRACKETED})++|/\*|.|\Z)""", re.DOTALL
)
# Free text up to a semicolon. Some programs omit the semicolon, so the next statement also ends the text.
_PROPERTY = re.compile(r"""(?:"[^"\n]*"|[^;\n]|\n(?![ \t]*(?:[(}]|(?:property|type|table|default)\b)))*+;?""")
_NOISY_FUNCTION = re.compile(r"""[\s"]*function[\s="]*(max|or|noisy)""", re.IGNORECASE)


def read_bif(path: Path, text: str, max_entries: int) -> FactorGraph:
    """Read a Bayesian network. In a `table` without labels, the child's index varies slowest."""
    parser = _BifParser(path, text, max_entries)
    variables, conditionals = [], []
    while token := parser.read_token():
        if token == "network":
            parser.skip_network_block()
        elif token == "variable":
            variables.append(parser.read_variable_block())
        elif token == "probability":
            conditionals.append(parser.read_probability_block())
        elif token != ";":
            raise parser.build_syntax_error(token, "`network`, `variable` or `probability`")
    return BayesianNetworkBuilder(parser, variables, conditionals).build_graph(child_slowest=True)


class _BifParser(SourceReader):
    """A recursive-descent parser. Each block's method is called after the block's keyword is read."""

    def __init__(self, path: Path, text: str, max_entries: int) -> None:
        super().__init__(path, text, max_entries)
        self._token_start = 0
        self._token_end = 0
        self._unquoted_names_with_spaces: set[str] = set()

    def read_token(self, pattern: re.Pattern[str] = _TOKEN) -> str:
        """Read the next token, which is empty at the end of the file."""
        match = pattern.match(self.text, self._token_end)
        assert match
        self._token_start, self._token_end = match.span(1)
        token = match[1]
        if token in ('"', "/*"):
            message = f"This `{token}` is never closed. Close it, or remove it."
            raise self.build_error(self._token_start, message, code="unclosed-delimiter")
        return token

    def build_syntax_error(self, token: str, expected: str) -> FileError:
        if not token:
            message = f"The file is cut short: it ends before {expected}."
            return self.build_error(len(self.text.rstrip()), message, code="truncated-file")
        message = f"BIF needs {expected} here, not {token[:40]!r}."
        return self.build_error(self._token_start, message, code="unexpected-token")

    def skip_network_block(self) -> None:
        self._read_until("{")
        self._expect_block_end()

    def read_variable_block(self) -> VariableDeclaration:
        position = self._token_start
        name = " ".join(self._read_until("{", allowed_punctuation="")).strip('"')
        if " " in name and '"' not in self.text[position : self._token_start]:
            self._unquoted_names_with_spaces.add(name)
        properties: list[VariableProperty] = []
        if (token := self._begin_statement(properties)) != "type":
            raise self.build_syntax_error(token, "`type discrete`")
        self._expect_token("discrete")
        self._expect_token("[")
        count_token = self.read_token()
        if not re.fullmatch("[0-9]{1,18}", count_token):
            raise self.build_syntax_error(count_token, "the number of states")
        self._expect_token("]")
        self._expect_token("{")
        states = self._read_states("}", int(count_token))
        if len(states) != int(count_token):
            message = f"'{name}' declares {count_token} states but lists {len(states)}. Make them agree."
            raise self.build_error(self._token_start, message, code="wrong-state-count")
        self._expect_block_end(properties)
        observed_state = find_observed_state(self, name, states, properties)
        return VariableDeclaration(name, states, position, observed_state)

    def read_probability_block(self) -> ConditionalTable:
        conditional = self._read_probability_header()
        self._expect_token("{")
        while (token := self._begin_statement()) != "}":
            position = self._token_start
            if token == "table":
                conditional.rows.append(ProbabilityRow([], self._read_entries(), position))
            elif token == "(":
                parent_states = self._read_states(")", len(conditional.parents))
                if conditional.parents and not parent_states:
                    message = "This label is empty. Give one state for each parent."
                    raise self.build_error(position, message, code="wrong-label-length")
                conditional.rows.append(ProbabilityRow(parent_states, self._read_entries(), position))
            elif token == "default":
                if conditional.default_row:
                    message = "This table already has a `default` row. Remove one."
                    raise self.build_error(position, message, code="duplicate-row")
                conditional.default_row = ProbabilityRow([], self._read_entries(), position)
            else:
                raise self.build_syntax_error(token, "a row, `table`, `default` or `}`")
        return conditional

    def _read_probability_header(self) -> ConditionalTable:
        """Read `(child | parents)`, in which the `|` is optional."""
        position = self._token_start
        self._expect_token("(")
        tokens = self._read_scope()
        if tokens[1:2] == ["|"]:
            del tokens[1]
        if not tokens or "|" in tokens:
            message = "Name one variable and then its parents, as in `probability (c | a, b)`."
            raise self.build_error(position, message, code="invalid-scope")
        child, *parents = (token.strip('"') for token in tokens)
        return ConditionalTable(child, parents, position)

    def _read_scope(self) -> list[str]:
        """Read the names and any `|` up to `)`. A space separates names, unless it is in a declared name."""
        tokens = self._read_until(")", allowed_punctuation=",|")
        scope: list[str] = []
        for is_separator, group in groupby(tokens, lambda token: token in (",", "|")):
            group_tokens = list(group)
            joined = " ".join(group_tokens)
            if not is_separator and joined in self._unquoted_names_with_spaces:
                scope.append(joined)
            else:
                scope += [token for token in group_tokens if token != ","]
        return scope

    def _read_states(self, terminator: str, expected_count: int) -> list[str]:
        """Read state names. They may contain spaces if commas separate them, or if only one is expected."""
        tokens = self._read_until(terminator)
        if "," not in tokens and expected_count != 1:
            return [token.strip('"') for token in tokens]
        groups = groupby(tokens, lambda token: token == ",")
        return [" ".join(token.strip('"') for token in group) for is_comma, group in groups if not is_comma]

    def _read_entries(self) -> list[float]:
        values = []
        while (token := self.read_token()) != ";":
            if token == ",":
                continue
            if not token or token in _PUNCTUATION:
                raise self.build_syntax_error(token, "the `;` that ends a row")
            values.append(self.parse_table_entry(token, self._token_start))
        return values

    def _read_until(self, terminator: str, allowed_punctuation: str = ",") -> list[str]:
        """Return the tokens before `terminator`, and consume it."""
        tokens = []
        while (token := self.read_token(_NAME_TOKEN)) != terminator:
            if not token or (token in _PUNCTUATION and token not in allowed_punctuation):
                raise self.build_syntax_error(token, f"`{terminator}`")
            tokens.append(token)
        return tokens

    def _begin_statement(self, properties: list[VariableProperty] | None = None) -> str:
        """Return the next statement's first token, and append the properties before it to `properties`."""
        while (token := self.read_token()) in ("property", ";"):
            if token == "property" and (match := _PROPERTY.match(self.text, self._token_end)):
                self._token_end = match.end()
                if properties is not None:
                    properties.append(VariableProperty(match[0], self._token_start))
                if _NOISY_FUNCTION.match(match[0]):
                    raise self.build_error(
                        self._token_start,
                        "This is a noisy-max or noisy-or table, whose rows are parameters and not the whole "
                        "distribution. Export the network with full tables.",
                        code="noisy-table",
                    )
        return token

    def _expect_token(self, expected: str) -> None:
        if (token := self.read_token()) != expected:
            raise self.build_syntax_error(token, f"`{expected}`")

    def _expect_block_end(self, properties: list[VariableProperty] | None = None) -> None:
        if (token := self._begin_statement(properties)) != "}":
            raise self.build_syntax_error(token, "`property` or `}`")
