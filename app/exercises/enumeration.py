"""Derivations that sum out a small model by enumerating its configurations."""

from ..common.errors import TooLargeError
from ..engine.bp.derivation import Derivation, Operand, derive_sum_of_products
from ..engine.graphs.discrete import FactorGraph
from .base import Hint
from .derivation_latex import format_derivation_lines, format_rule
from .graph_exercise import get_table_operands
from .problem_parts import RULE_HINT_TITLE, SUBSTITUTION_HINT_TITLE

MAX_CONFIGURATIONS = 256


def derive_by_enumeration(
    graph: FactorGraph, kept_variables: tuple[str, ...], maximize: bool = False
) -> Derivation:
    """Sum, or maximize, the product of the factors over the unobserved variables not in `kept_variables`.

    Raises:
        TooLargeError: The unobserved variables have more than `MAX_CONFIGURATIONS` configurations.
    """
    unobserved = tuple(variable for variable in graph.variables if variable not in graph.evidence)
    if graph.count_entries(unobserved) > MAX_CONFIGURATIONS:
        raise TooLargeError(
            f"An exercise worked from the tables is limited to {MAX_CONFIGURATIONS} configurations. "
            "Use a smaller model.",
            code="too-many-configurations",
            key_path=("model",),
        )
    summed_variables = tuple(variable for variable in unobserved if variable not in kept_variables)
    result = Operand("marginal", kept_variables, kept_variables, ())
    return derive_sum_of_products(result, get_table_operands(graph), summed_variables, graph, maximize)


def build_enumeration_hints(derivation: Derivation) -> tuple[Hint, Hint]:
    """Return hints with the rule, and with the numbers substituted into it."""
    return (
        Hint(RULE_HINT_TITLE, f"$${format_rule(derivation)}$$"),
        Hint(SUBSTITUTION_HINT_TITLE, format_derivation_lines(derivation, result_count=0)),
    )
