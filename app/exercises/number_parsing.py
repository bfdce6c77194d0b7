"""Numbers as students type or paste them, translated into the formula language.

Input with two plausible readings is never guessed at: it raises an `InputError` that asks which was meant.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from ..common.errors import InputError
from ..markup.arithmetic import FUNCTIONS, get_argument_count_range
from ..markup.formula import CONSTANTS, Formula, build_unknown_function_error
from ..markup.typography import normalize_typography

MAX_ANSWER_LENGTH = 200

ONE_NUMBER_MESSAGE = "Type one number in each box, with one decimal point at most."
UNPAIRED_BRACKETS_MESSAGE = "The brackets in this answer do not pair up."

_INVERTIBLE_FUNCTIONS = ("sin", "cos", "tan", "sinh", "cosh", "tanh")
_FUNCTION_NAMES = (
    {name.lower(): name for name in FUNCTIONS}
    | {f"{prefix}{name}": f"a{name}" for name in _INVERTIBLE_FUNCTIONS for prefix in ("arc", "ar")}
    | dict.fromkeys(("c", "ncr", "comb", "combin", "binom", "binomial", "nchoosek"), "choose")
    | {"lb": "log2", "ld": "log2", "loge": "ln", "sgn": "sign", "ceiling": "ceil", "power": "pow"}
    | {"fact": "factorial", "qfunc": "Q", "qfuncinv": "Qinv", "th": "tanh", "tg": "tan"}
)
_CLOSING_BRACKETS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_BRACKET_FUNCTIONS = {"|": "abs", "⌊": "floor", "⌈": "ceil"}
_LOGICAL_OPERATORS = {"==", "!=", "<=", ">=", "<", ">", "and", "or", "not"}
_UNITS = {"db", "bit", "bits", "nat", "nats", "hz", "s", "ms", "deg", "rad"}

_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?"
_TOKEN = re.compile(rf"{_NUMBER}|log10|log2|[a-z]+|\*\*|[=!<>]=|\S")
_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}(,[0-9]{3})+(?![0-9])")
_DIGIT_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_BRACKET_OR_COMMA = re.compile(r"(?P<name>[a-z]+[0-9]*)?\s*(?P<opening>[(\[{])|(?P<closing>[)\]}])|[,;]")

# Each pair is a pattern, and the template of the error message for a match.
_AMBIGUOUS_FORMS = [
    (
        r"(?<![0-9.])([0-9.]+)\s*e(?:\s*\^\s*\(?|\s*(?=[-+]\s)|\s+)\s*([-+]?)\s*([0-9]+)\)?(?![0-9.])",
        r"Does “\g<0>” mean \1e\2\3 or \1*e^\2\3? Type it in one of those ways.",
    ),
    (r"^([0-9.]+)e$", r"The exponent of “\g<0>” is missing. Add it, or type \1*e."),
    (
        r"(?<![0-9.])([0-9.]+)\s*[*x·]\s*10-([0-9]+)$",
        r"Does “\g<0>” mean \1*10^-\2 or \1*10 - \2? Type it in one of those ways.",
    ),
    (
        r"/\s*([0-9.]+)\s*x\s*10\^",
        r"Does the power of 10 divide or multiply? Put brackets around the denominator or the fraction.",
    ),
    (
        r"(?<![0-9.])([0-9]+)\s+([0-9]+/[0-9]+)",
        r"Does “\g<0>” mean \1 + \2 or \1 * \2? Type it in one of those ways.",
    ),
    (
        r"^-?([0-9]+\.[0-9]*)\(([0-9]+)\)$",
        r"Is “\g<0>” a recurring decimal or a product? Type its digits, or \1*\2.",
    ),
    (r"(?<![0-9.])0·([0-9]+)", r"Does “\g<0>” mean 0.\1? Type it with a decimal point."),
    (r"^0(x[0-9a-f]+|b[01]+)$", r"Type “\g<0>” as a decimal number."),
    (
        r"^(-?[0-9.]+)\s+-([0-9.]+)$",
        r"Is “\g<0>” two numbers or a difference? Type one number in each box, or \1 - \2.",
    ),
    (r"\.\.\.", "Type the digits without the dots after them, or type a fraction."),
    (r"\.[0-9]*\.", ONE_NUMBER_MESSAGE),
]


def parse_number(text: str) -> float:
    """Return the value of a typed answer, or raise an `InputError` that asks what was meant.

    >>> [parse_number(text) for text in ("0,25", " 1/4 ", "25%", "2⁻²", "−0.5", "6(4+3)")]
    [0.25, 0.25, 0.25, 0.25, -0.5, 42.0]
    """
    if len(text.strip()) > MAX_ANSWER_LENGTH:
        raise InputError(f"An answer is limited to {MAX_ANSWER_LENGTH} characters.", code="answer-too-long")
    text = normalize_typography(text)
    if not text:
        raise InputError("Fill in every box.", code="empty-answer")
    text = _resolve_decimal_commas(text)
    for pattern, message_template in _AMBIGUOUS_FORMS:
        if match := re.search(pattern, text):
            raise InputError(match.expand(message_template), code="ambiguous-number")
    try:
        tokens = _insert_multiplications(_normalize_brackets(_split_tokens(text)))
        source = "".join(f" {token} " if _is_keyword(token) else token for token in tokens)
        return Formula.parse(source).evaluate_scalar()
    except InputError as error:
        raise InputError(re.sub("`(.*?)`", r"“\1”", str(error)), code=error.code) from None


@dataclass
class _BracketGroup:
    """The text inside one pair of brackets: the function that it belongs to, and its own commas."""

    function: str = ""
    separator_indices: list[int] = field(default_factory=list)
    digit_comma_indices: list[int] = field(default_factory=list)


def _resolve_decimal_commas(text: str) -> str:
    """Replace each decimal comma with a point, and each argument separator with a comma."""
    if re.fullmatch(r"[(\[{][0-9]+,[0-9]+[)\]}]", text):
        raise InputError(f"Is “{text}” a pair or a decimal? {ONE_NUMBER_MESSAGE}", code="ambiguous-comma")
    groups = [_BracketGroup()]
    stack = groups.copy()
    for match in _BRACKET_OR_COMMA.finditer(text):
        if match["opening"]:
            groups.append(_BracketGroup(_FUNCTION_NAMES.get((match["name"] or "").removeprefix("x"), "")))
            stack.append(groups[-1])
            if match["name"] in ("log", "lg"):
                raise InputError(
                    f"'{match['name']}' could mean several things. Write ln, log2 or log10.",
                    code="ambiguous-logarithm",
                )
        elif match["closing"]:
            stack = stack[:-1] or stack
        elif _DIGIT_COMMA.match(text, match.start()):
            stack[-1].digit_comma_indices.append(match.start())
        else:
            stack[-1].separator_indices.append(match.start())
    characters = list(text.replace(";", ","))
    for group in groups:
        for index in _find_decimal_commas(text, group):
            _reject_thousands_separator(text, index)
            characters[index] = "."
    return "".join(characters)


def _find_decimal_commas(text: str, group: _BracketGroup) -> list[int]:
    """Return the indices in `text` of the commas of `group` that are decimal separators."""
    commas, separators = group.digit_comma_indices, group.separator_indices
    minimum, maximum = get_argument_count_range(group.function) if group.function else (1, 1)
    if maximum == 1:
        if separators:
            raise InputError(ONE_NUMBER_MESSAGE, code="multiple-numbers")
        return commas
    if not commas or any(text[index] == ";" for index in separators):
        return commas
    if len(commas) + len(separators) + 1 == minimum or ("." in text and not re.search(r"\b0,[0-9]", text)):
        return []
    # max(0,2, 0,7): each argument has one comma between digits, and a space follows each separator.
    argument_ranges = list(pairwise([-1, *separators, len(text)]))
    if separators and all(
        sum(start < index < end for index in commas) == 1 for start, end in argument_ranges
    ):
        return commas
    raise InputError(
        f"Which commas in {group.function}(…) are decimal commas? Write decimals with a point, "
        f"and put a space after each comma between arguments, as in {group.function}(0.5, 2).",
        code="ambiguous-comma",
    )


def _reject_thousands_separator(text: str, comma_index: int) -> None:
    for match in _THOUSANDS.finditer(text):
        if match.start() < comma_index < match.end():
            integer, decimal = match[0].replace(",", ""), match[0].replace(",", ".")
            if decimal.count(".") > 1 or text[match.end() :].startswith("."):
                raise InputError(f"Write {match[0]} without its commas.", code="thousands-separator")
            raise InputError(
                f"Does {match[0]} mean {integer} or {decimal}? Type it in one of those ways.",
                code="ambiguous-comma",
            )


def _is_number(token: str) -> bool:
    return re.fullmatch(_NUMBER, token) is not None


def _is_keyword(token: str) -> bool:
    return token in _LOGICAL_OPERATORS


def _ends_operand(token: str) -> bool:
    return _is_number(token) or token in CONSTANTS or token in (")", "%", "!")


def _starts_operand(token: str) -> bool:
    return _is_number(token) or token in CONSTANTS or token in FUNCTIONS or token in ("(", "√")


def _split_tokens(text: str) -> list[str]:
    """Split `text` into tokens, with each function under its name in the formula language."""
    text = re.sub(rf"({'|'.join(_INVERTIBLE_FUNCTIONS)})\s*\^\s*(-1|\(-1\)|\{{-1\}})", r"a\1", text)
    text = re.sub(r"(?<![0-9.])([0-9]+)\s*c\s*([0-9]+)(?![0-9.])", r"choose(\1,\2)", text)
    text = re.sub(r"\bq\s*\^\s*(-1|\(-1\)|\{-1\})", "qinv", text)
    text = re.sub(r"(?<=[0-9)\]}%!π\s])x(?=\s*[-+0-9.(\[{√π]|\s*(?!or)[a-z])|·", "*", text)
    tokens = [_FUNCTION_NAMES.get(token, token) for token in _TOKEN.findall(text)]
    for token in tokens:
        if _is_keyword(token):
            if "if" not in tokens:
                raise InputError(
                    f"Type one number in each box, without “{token}”.", code="unexpected-operator"
                )
        elif token in _UNITS or token == "°":
            raise InputError(
                f"Type the number without its unit, “{token}”. Angles are in radians.", code="unexpected-unit"
            )
        elif token in ("=", ":", "±", "≈"):
            raise InputError(
                f"Type one number or expression in each box, without “{token}”.", code="unexpected-operator"
            )
        elif token.isalpha() and token not in FUNCTIONS and token not in CONSTANTS:
            if token == "log" or re.search(rf"{token}\s*\(", text):
                raise build_unknown_function_error(token)
            raise InputError(
                f"The name '{token}' has no value here. Use numbers, pi, e and functions such as ln(2).",
                code="unknown-name",
            )
    return tokens


def _normalize_brackets(tokens: list[str]) -> list[str]:
    """Rewrite every kind of bracket, and a function's bare argument as in `ln 2`, with parentheses."""
    output: list[str] = []
    expected_closings: list[str] = []
    for token, following in pairwise([*tokens, ""]):
        previous = output[-1] if output else ""
        bar_would_close = expected_closings[-1:] == ["|"] and _ends_operand(previous)
        if token in _CLOSING_BRACKETS.values() and (token != "|" or bar_would_close):
            if not expected_closings or expected_closings.pop() != token:
                raise InputError(UNPAIRED_BRACKETS_MESSAGE, code="unbalanced-brackets")
            output.append(")")
        elif token in _CLOSING_BRACKETS:
            if token in _BRACKET_FUNCTIONS and (previous in FUNCTIONS or previous == "√"):
                raise InputError(
                    f"Put the argument of {previous} in round brackets.", code="ambiguous-argument"
                )
            expected_closings.append(_CLOSING_BRACKETS[token])
            output += [_BRACKET_FUNCTIONS[token], "("] if token in _BRACKET_FUNCTIONS else ["("]
        elif previous in FUNCTIONS:
            if token == "^":
                raise InputError(
                    f"Put the power after the argument, as in {previous}(0.5)^2.", code="ambiguous-argument"
                )
            # `ln 3/2` and `ln 2^3` have two readings.
            if not (_is_number(token) or token in CONSTANTS) or following not in ("", ")", "+", "-"):
                raise InputError(
                    f"Put the argument of {previous} in brackets, as in {previous}(2).",
                    code="ambiguous-argument",
                )
            output += ["(", token, ")"]
        elif previous == "√" and token in CONSTANTS:
            output += ["(", token, ")"]
        else:
            output.append(token)
    if expected_closings:
        raise InputError(UNPAIRED_BRACKETS_MESSAGE, code="unbalanced-brackets")
    return output


def _insert_multiplications(tokens: list[str]) -> list[str]:
    """Insert `*` between adjacent operands, unless the product has two readings."""
    output = tokens[:1]
    for index, (previous, token) in enumerate(pairwise(tokens), 1):
        if _ends_operand(previous) and _starts_operand(token):
            is_power_of_ten = tokens[index : index + 2] == ["10", "^"]
            if (
                _is_number(token)
                and previous not in (")", "!")
                and not (is_power_of_ten and _is_number(previous))
            ):
                raise InputError(
                    f"Type one number without spaces, or put an operator between {previous} and {token}. "
                    "For a remainder, write mod(a, b).",
                    code="missing-operator",
                )
            _reject_ambiguous_product(tokens[:index])
            output.append("*")
        output.append(token)
    return output


def _reject_ambiguous_product(tokens: list[str]) -> None:
    """Ask for brackets if an implicit product after `tokens` could extend a divisor, exponent or root."""
    depth, is_delimited = 0, tokens[-1] == ")"
    for token, previous in pairwise([*reversed(tokens), ""]):
        if token == ")":
            depth += 1
        elif token == "(":
            depth -= 1
        if depth > 0:
            continue
        if (
            depth < 0
            or token in ("*", ",")
            or _is_keyword(token)
            or (token in ("+", "-") and _ends_operand(previous))
        ):
            return
        if token == "/":
            raise InputError(
                "Is the factor after the division part of the denominator? "
                "Add brackets, as in 1/(2*3) or (1/2)*3.",
                code="ambiguous-product",
            )
        if token in ("^", "**", "√") and not is_delimited:
            part, examples = (
                ("root", "√(2*3) or √(2)*3") if token == "√" else ("exponent", "2^(3*4) or (2^3)*4")
            )
            raise InputError(
                f"Is the next factor part of the {part}? Add brackets, as in {examples}.",
                code="ambiguous-product",
            )
