"""Expansion of LaTeX macros, with limits on the number of expansions and on the length of the result.

Macros are expanded here, not by math-core, so that `latex_cost` checks exactly what is converted.
"""

import re
from collections.abc import Mapping
from typing import NamedTuple

from ..common.errors import InputError

MAX_EXPANSIONS = 100
MAX_EXPANDED_LENGTH = 10_000

DEFINITION_COMMANDS = frozenset(
    (r"\newcommand", r"\renewcommand", r"\providecommand", r"\def", r"\gdef", r"\let", r"\global")
)

_TOKEN = re.compile(r"\\[a-zA-Z]+\s*|\\.|#[1-9]|.", re.DOTALL)
_PARAMETER = re.compile(r"#[1-9]")
_COMMENT = re.compile(r"(\\.)|%.*")


class Macro(NamedTuple):
    """A macro's replacement tokens, and the number of arguments that it takes."""

    body: list[str]
    argument_count: int


def split_tokens(latex: str) -> list[str]:
    """Split `latex` into commands and characters. Each command word ends in a space, for joining."""
    return [
        f"{token.rstrip()} " if token[0] == "\\" and token[1:2].isascii() and token[1:2].isalpha() else token
        for token in _TOKEN.findall(latex)
    ]


def parse_macro(definition: str) -> Macro:
    """Return the macro with the body `definition`, whose highest parameter gives its argument count."""
    body = split_tokens(_COMMENT.sub(r"\1", definition))
    return Macro(body, max((int(token[1]) for token in body if _PARAMETER.fullmatch(token)), default=0))


def expand_macros(latex: str, macros: Mapping[str, Macro]) -> str:
    r"""Expand `macros`, keyed by command, and those that `latex` defines with `\newcommand` or `\def`.

    Raises:
        InputError: If the expansion passes a limit, or a definition or an argument is incomplete.
    """
    pending = split_tokens(latex)[::-1]
    local_macros: dict[str, Macro] = {}
    output: list[str] = []
    expansion_count, length = 0, len(latex)
    while pending:
        token = pending.pop()
        command = token.rstrip()
        if macro := local_macros.get(command) or macros.get(command):
            arguments = [_pop_macro_argument(pending, command) for _ in range(macro.argument_count)]
            expansion_count += 1
            if expansion_count > MAX_EXPANSIONS:
                raise InputError(
                    f"It expands macros more than {MAX_EXPANSIONS} times. Does {command} call itself?",
                    code="too-many-macro-expansions",
                )
            replacements = {f"#{number}": argument for number, argument in enumerate(arguments, 1)}
            length -= sum(len(part) for argument in arguments for part in argument)
            for body_token in reversed(macro.body):
                replacement = replacements.get(body_token, [body_token])
                length += sum(map(len, replacement))
                if length > MAX_EXPANDED_LENGTH:
                    raise InputError(
                        f"Its macros expand past {MAX_EXPANDED_LENGTH:,} characters. Split it.",
                        code="macro-expansion-too-long",
                    )
                pending += reversed(replacement)
        elif command not in DEFINITION_COMMANDS:
            output.append(token)
        elif command != r"\global":
            name, macro = _pop_macro_definition(pending, command)
            if command == r"\let":  # an alias keeps the meaning that its target has at this point
                target = "".join(macro.body).rstrip()
                macro = local_macros.get(target) or macros.get(target) or macro
            if command != r"\providecommand" or not (name in local_macros or name in macros):
                local_macros[name] = macro
    return "".join(output) if expansion_count or local_macros else latex


def _peek_token(pending: list[str]) -> str:
    """Drop leading whitespace from the reversed token list `pending`, and return its next token."""
    while pending and pending[-1].isspace():
        pending.pop()
    return pending[-1] if pending else ""


def _pop_macro_argument(pending: list[str], command: str) -> list[str]:
    """Remove one token or one braced group from `pending`, and return it without the braces."""
    if _peek_token(pending) in ("", "}"):
        raise InputError(f"An argument of {command} is missing.", code="missing-macro-argument")
    if (first := pending.pop()) != "{":
        return [first]
    argument, depth = list[str](), 1
    while pending:
        token = pending.pop()
        if token == "{":
            depth += 1
        elif token == "}":
            depth -= 1
        if not depth:
            return argument
        argument.append(token)
    raise InputError(
        f"An argument of {command} is never closed. Check its braces.", code="unclosed-macro-argument"
    )


def _pop_macro_definition(pending: list[str], command: str) -> tuple[str, Macro]:
    name = "".join(_pop_macro_argument(pending, command)).strip()
    if not re.fullmatch(r"\\([a-zA-Z]+|.)", name):
        raise InputError(f"{command} must be followed by the name of a command.", code="invalid-macro-name")
    argument_count = 0
    if command == r"\let" and _peek_token(pending) == "=":
        pending.pop()
    elif _peek_token(pending) == "[" and (count := re.fullmatch(r"\]([0-9])\[", "".join(pending[-3:]))):
        argument_count = int(count[1])
        del pending[-3:]
    while _PARAMETER.fullmatch(_peek_token(pending)):
        argument_count = int(pending.pop()[1])
    return name, Macro(_pop_macro_argument(pending, command), argument_count)
