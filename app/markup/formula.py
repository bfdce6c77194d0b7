"""A small language of arithmetic on floats, for authors' formulas and students' answers.

It has no loops, a formula has a bounded length, and the cost of each operation on arrays is estimated
before it runs. So evaluation takes bounded time and memory.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from lark import Lark, Token, Tree, UnexpectedInput
from pydantic import GetCoreSchemaHandler
from pydantic_core import CoreSchema, core_schema

from ..common.cache import MEGABYTE, memoize_with_byte_limit
from ..common.errors import InputError, TooLargeError, format_suggestion
from .arithmetic import (
    BINARY_OPERATORS,
    COMPOUND_COST,
    FUNCTIONS,
    SIMPLE_COST,
    UNARY_OPERATORS,
    VARIADIC_FUNCTIONS,
    Operation,
    apply_with_error,
    estimate_representation_error,
    get_argument_count_range,
)

MAX_FORMULA_LENGTH = 2000
MAX_EVALUATION_COST = 5 * 10**8  # in the units of Operation.cost
MAX_STACK_ELEMENTS = 2**23
INPUT_ERROR_ULPS = 16  # a parameter or quantity may itself be the result of float arithmetic
INSTRUCTION_BYTES = 150

NamedValues = Mapping[str, Any]
QuantityResolver = Callable[[str, tuple[str, ...]], Any]

CONSTANTS = {"pi": np.pi, "π": np.pi, "e": np.e}
_TYPOGRAPHY = str.maketrans(
    {
        "−": "-",
        "–": "-",
        "×": "*",
        "·": "*",
        "⋅": "*",
        "÷": "/",
        "⁄": "/",
        "\u00a0": " ",
    }
    | {"½": "(1/2)", "⅓": "(1/3)", "⅔": "(2/3)", "¼": "(1/4)", "¾": "(3/4)"}
)
SUPERSCRIPT_PATTERN = re.compile("[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
SUPERSCRIPT_TO_ASCII = str.maketrans("⁺⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "+-0123456789")
NUMBER_PATTERN = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")

# The arguments of a quantity, such as marginal(two-looks, x, 00), are names and not arithmetic.
_GRAMMAR = rf"""
?start: both | start OR both -> binary
?both: opposite | both AND opposite -> binary
?opposite: comparison | "not" opposite -> negation
?comparison: sum | sum COMPARE sum -> binary
?sum: product | sum (PLUS | MINUS) product -> binary
?product: signed | product TIMES signed -> binary
?signed: power | "-" signed -> negative | "+" signed
?power: postfix | postfix POWER signed -> binary
?postfix: atom | atom "!" -> factorial
?atom: NUMBER -> number | NUMBER "%" -> percent | NAME -> name | QUANTITY -> quantity
     | NAME "(" start ("," start)* ")" -> call | "(" start ")"
     | "√" NUMBER -> root | "√" "(" start ")" -> root
OR: "or"
AND: "and"
PLUS: "+"
MINUS: "-"
TIMES: "*" | "/"
POWER.2: "^" | "**"
COMPARE: "==" | "!=" | "<=" | ">=" | "<" | ">"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
NAME: /[^\W\d]\w*/
QUANTITY.3: /(?!({"|".join(FUNCTIONS)}|not|and|or)\s*\()[^\W\d]\w*\s*\([^()]*\)/
%ignore /\s+/
"""


class QuantityCall(NamedTuple):
    """A call of a quantity, whose arguments are names rather than expressions."""

    name: str
    arguments: tuple[str, ...]


_Instruction = float | str | QuantityCall | Operation


@dataclass(frozen=True)
class Formula:
    """A parsed formula, as postfix instructions for a stack machine.

    >>> Formula.parse("2^-2 + 25%").evaluate_scalar()
    0.5
    """

    source: str
    instructions: tuple[_Instruction, ...]

    @staticmethod
    @memoize_with_byte_limit(
        8 * MEGABYTE, lambda formula, source: 4 * len(source) + INSTRUCTION_BYTES * len(formula.instructions)
    )
    def parse(source: str) -> Formula:
        """Parse `source`, or raise an `InputError` that explains the syntax error."""
        if len(source) > MAX_FORMULA_LENGTH:
            raise InputError(
                f"This formula is past the limit of {MAX_FORMULA_LENGTH:,} characters. Shorten it.",
                code="formula-too-long",
            )
        if NUMBER_PATTERN.fullmatch(source):
            return Formula(source, (float(source),))
        text = SUPERSCRIPT_PATTERN.sub(lambda match: f"^{match[0].translate(SUPERSCRIPT_TO_ASCII)} ", source)
        text = text.translate(_TYPOGRAPHY)
        try:
            tree = _get_formula_parser().parse(text)
        except UnexpectedInput as error:
            raise InputError(
                _explain_syntax_error(text, error), code="formula-syntax", source_fragment=source
            ) from None
        return Formula(source, tuple(_iter_reversed_instructions(tree))[::-1])

    @property
    def variable_names(self) -> set[str]:
        """The names of the variables and constants that the formula uses."""
        return {instruction for instruction in self.instructions if isinstance(instruction, str)}

    @property
    def quantity_calls(self) -> list[QuantityCall]:
        """The calls of quantities, in evaluation order."""
        return [instruction for instruction in self.instructions if isinstance(instruction, QuantityCall)]

    @property
    def has_authored_precision(self) -> bool:
        """Whether its author chose its digits: it is a number, a parameter, or a call of round."""
        last = self.instructions[-1]
        return last is FUNCTIONS["round"] if isinstance(last, Operation) else not self.quantity_calls

    def evaluate(self, values: NamedValues | None = None, quantities: QuantityResolver | None = None) -> Any:
        """Evaluate the formula with the variables in `values`, and with `quantities` to resolve calls.

        Returns:
            A number, an array if any operand is one, or LaTeX if the formula is one textual quantity.

        Raises:
            InputError: A name is unknown, or the result is not finite.
            TooLargeError: The evaluation would exceed its cost limit.
        """
        named_values = {**CONSTANTS, **values} if values else CONSTANTS
        tracks_errors = any(
            isinstance(instruction, Operation) and instruction.discontinuous
            for instruction in self.instructions
        )
        stack = _OperandStack(self.source, tracks_errors)
        for instruction in self.instructions:
            if isinstance(instruction, Operation):
                stack.apply_operation(instruction)
            elif isinstance(instruction, QuantityCall):
                if quantities is None:
                    raise build_unknown_function_error(instruction.name)
                stack.push_value(quantities(*instruction), INPUT_ERROR_ULPS)
            elif not isinstance(instruction, str):
                stack.push_value(instruction, 1)
            elif instruction in named_values:
                stack.push_value(named_values[instruction], INPUT_ERROR_ULPS)
            else:
                fix = (
                    format_suggestion(instruction, values)
                    if values
                    else "Use numbers, pi, e and functions such as ln(2)."
                )
                raise InputError(
                    f"The name '{instruction}' has no value here. {fix}",
                    code="unknown-name",
                    source_fragment=self.source,
                )
        result = stack.values[0]
        if not isinstance(result, str) and not np.isfinite(result).all():
            raise InputError(
                f"`{self.source}` has no finite value. Look for a division by zero, a huge power, "
                "or the logarithm, root or factorial of a number out of range.",
                code="non-finite-result",
                source_fragment=self.source,
            )
        return result

    def evaluate_scalar(
        self, values: NamedValues | None = None, quantities: QuantityResolver | None = None
    ) -> float:
        """Evaluate the formula as `evaluate` does, and raise an `InputError` unless it gives one number."""
        value = self.evaluate(values, quantities)
        if isinstance(value, str) or np.ndim(value):
            raise InputError(
                f"`{self.source}` is not a single number. Name the state as well.",
                code="non-scalar-result",
                source_fragment=self.source,
            )
        return float(value)

    @classmethod
    def __get_pydantic_core_schema__(cls, source: type, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_after_validator_function(
            cls.parse,
            core_schema.str_schema(coerce_numbers_to_str=True),
            serialization=core_schema.plain_serializer_function_ser_schema(
                lambda formula: "".join(formula.source.split())
            ),
        )

    @classmethod
    def __get_pydantic_json_schema__(cls, schema: CoreSchema, handler: object) -> dict[str, Any]:
        return {"type": ["string", "number"]}


class _OperandStack:
    """The state of one evaluation: operands, their error bounds if `tracks_errors`, and the cost so far."""

    def __init__(self, source: str, tracks_errors: bool) -> None:
        self.source, self.tracks_errors = source, tracks_errors
        self.values: list[Any] = []
        self.errors: list[Any] = []
        self.element_counts: list[int] = []  # cumulative, of intermediate results
        self.cost = 0

    def push_value(self, value: Any, error_ulps: int) -> None:
        error = 0.0
        if self.tracks_errors and not isinstance(value, str):
            self.cost += SIMPLE_COST * np.size(value)
            error = error_ulps * estimate_representation_error(np.asarray(value, dtype=float))
        self._push_entry(value, error, np.size(error) if self.tracks_errors else 0)

    def apply_operation(self, operation: Operation) -> None:
        start = len(self.values) - operation.operand_count
        try:
            operands = [np.asarray(value, dtype=float) for value in self.values[start:]]
            element_count = np.broadcast(*operands).size
        except ValueError:
            raise InputError(
                f"`{self.source}` mixes names or lists of different lengths.", code="shape-mismatch"
            ) from None
        self._charge_cost(operation, element_count)
        with np.errstate(all="ignore"):
            if self.tracks_errors:
                result, error = apply_with_error(operation, operands, self.errors[start:])
            else:
                result, error = np.asarray(operation.function(*operands), dtype=float), 0.0
        del self.values[start:], self.errors[start:], self.element_counts[start:]
        self._push_entry(result, error, element_count)

    def _push_entry(self, value: Any, error: Any, element_count: int) -> None:
        self.values.append(value)
        self.errors.append(error)
        self.element_counts.append(element_count + (self.element_counts[-1] if self.element_counts else 0))

    def _charge_cost(self, operation: Operation, element_count: int) -> None:
        self.cost += element_count * operation.cost
        if self.tracks_errors and not operation.discontinuous:
            self.cost += element_count * (operation.cost * operation.operand_count + COMPOUND_COST)
        if self.cost > MAX_EVALUATION_COST or self.element_counts[-1] + element_count > MAX_STACK_ELEMENTS:
            raise TooLargeError(
                f"`{self.source[:60]}` is too expensive to evaluate for {element_count:,} entries. "
                "Shorten the formula, or split its factor into smaller ones.",
                code="formula-too-expensive",
                source_fragment=self.source,
            )


def build_unknown_function_error(name: str, *other_names: str) -> InputError:
    """Build the error for a call of `name`, with a suggestion from the functions and `other_names`."""
    if name == "log":
        return InputError(
            "'log' could mean several things. Write ln, log2 or log10.",
            code="ambiguous-logarithm",
            source_fragment=name,
        )
    return InputError(
        f"There is no function '{name}'. {format_suggestion(name, [*FUNCTIONS, *other_names])}",
        code="unknown-function",
        source_fragment=name,
    )


@cache
def _get_formula_parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic")


def _iter_reversed_instructions(tree: Tree[Token]) -> Iterator[_Instruction]:
    """Yield the instructions from last to first. An explicit stack avoids the recursion limit."""
    pending: list[Any] = [tree]
    while pending:
        node = pending.pop()
        if isinstance(node, Operation):
            yield node
        elif isinstance(node, Token | float):
            yield float(node)
        elif node.data == "number":
            yield float(node.children[0])
        elif node.data == "name":
            yield str(node.children[0])
        elif node.data == "quantity":
            name, arguments = node.children[0][:-1].split("(")
            yield QuantityCall(name.strip(), tuple(argument.strip() for argument in arguments.split(",")))
        elif node.data == "binary":
            yield BINARY_OPERATORS[node.children[1]]
            pending += node.children[::2]
        elif node.data == "call":
            pending += _list_call_evaluation_order(*node.children)
        else:
            yield UNARY_OPERATORS[node.data]
            pending += node.children


def _list_call_evaluation_order(name: Any, *arguments: Any) -> list[Any]:
    """Return a call's argument trees and operations in evaluation order."""
    if name not in FUNCTIONS:
        raise build_unknown_function_error(str(name))
    minimum, maximum = get_argument_count_range(name)
    if not minimum <= len(arguments) <= maximum:
        raise InputError(
            f"{name} takes {minimum} argument(s), not {len(arguments)}.",
            code="wrong-argument-count",
            source_fragment=name,
        )
    operation = FUNCTIONS[name]
    if name in VARIADIC_FUNCTIONS:
        return [arguments[0], *(item for argument in arguments[1:] for item in (argument, operation))]
    defaults = [0.0] * (operation.operand_count - len(arguments))
    return [*arguments, *defaults, operation]


def _explain_syntax_error(text: str, error: UnexpectedInput) -> str:
    prefix = f"`{text.strip()[:60]}` cannot be read"
    if text.count("(") != text.count(")"):
        return f"{prefix}: its brackets do not pair up."
    if getattr(getattr(error, "token", None), "type", "") == "$END":
        return f"{prefix}: it ends too soon."
    remainder = text[error.pos_in_stream or 0 :]
    if "\\" in text or "{" in text or "$" in text:
        return f"{prefix}: write plain arithmetic, such as 2 * y / sqrt(3), with no LaTeX or braces."
    fixes = {
        ",": "write decimals with a point, and a list in square brackets",
        "=": "compare with ==",
        "%": "for a remainder write mod(a, b)",
    }
    fix = fixes.get(remainder[:1], "put an operator such as * between two values")
    return f"{prefix} from `{remainder[:12]}` on: {fix}."
