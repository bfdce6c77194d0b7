"""Models of real variables and linear-Gaussian factors: written out, or stated as y = Hx + w."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, override

import numpy as np
from pydantic import Discriminator, Field, Tag

from ..common.errors import InputError, error_path, require_known_name
from ..engine.gaussian.graph import GaussianGraph, LinearFactor, linear_model
from ..engine.graphs.discrete import Factor, FactorGraph
from ..markup.formula import Formula, NamedValues
from ..markup.settings import Name, Settings
from .base import MAX_ENTRIES, ModelSettings
from .model import DiscreteModel, Method, Model, Point

MAX_VECTOR_LENGTH = 8  # the entries of a variable, and the equations of a factor
MAX_TERMS = 32  # the variables of a factor, and the rows or columns of H
MAX_MAGNITUDE = 1e30


def _get_shape_tag(value: object) -> str:
    if not isinstance(value, list):
        return "(number)"
    return "(rows)" if value and isinstance(value[0], list) else "(list)"


FormulaRow = Annotated[list[Formula], Field(min_length=1, max_length=MAX_TERMS)]
FormulaRows = Annotated[list[FormulaRow], Field(min_length=1, max_length=MAX_TERMS)]
FormulaMatrix = Annotated[
    Annotated[Formula, Tag("(number)")]
    | Annotated[FormulaRow, Tag("(list)")]
    | Annotated[FormulaRows, Tag("(rows)")],
    Discriminator(_get_shape_tag),
]
FormulaVector = Annotated[
    Annotated[Formula, Tag("(number)")] | Annotated[FormulaRow, Tag("(list)")],
    Discriminator(lambda value: "(list)" if isinstance(value, list) else "(number)"),
]
VariableSizes = Annotated[
    Annotated[list[Name], Field(min_length=1), Tag("(list)")]
    | Annotated[
        dict[Name, Annotated[int, Field(ge=1, le=MAX_VECTOR_LENGTH)]], Field(min_length=1), Tag("(sizes)")
    ],
    Discriminator(lambda value: "(sizes)" if isinstance(value, dict) else "(list)"),
]

ZERO_FORMULA = Formula("0", (0.0,))


def validate_magnitude(value: float) -> float:
    """Return `value` if it is 0, or if its magnitude is between 1 / `MAX_MAGNITUDE` and `MAX_MAGNITUDE`."""
    if value and not 1 / MAX_MAGNITUDE <= abs(value) <= MAX_MAGNITUDE:
        raise InputError(
            "A number in a Gaussian model is 0, or between 1e-30 and 1e30 in size. Rescale it.",
            code="magnitude-out-of-range",
        )
    return value


def evaluate_nested_formulas(formulas: Any, evaluate_formula: Callable[[Formula], float | None]) -> Any:
    """Apply `evaluate_formula` to a formula, or to each formula in nested lists, keeping their shape.

    The key path of an error gains the indices of the formula that caused it.
    """
    if isinstance(formulas, Formula):
        return evaluate_formula(formulas)
    values = []
    for index, item in enumerate(formulas):
        with error_path(index):
            values.append(evaluate_nested_formulas(item, evaluate_formula))
    return values


def _evaluate_formula_array(formulas: Any, constants: NamedValues, *key_path: str | int) -> Any:
    """Evaluate a scalar, a vector or a rectangular matrix, and validate the magnitude of each entry."""
    with error_path(*key_path):
        if _get_shape_tag(formulas) == "(rows)" and len(set(map(len, formulas))) > 1:
            raise InputError("The rows of a matrix must all have the same length.", code="wrong-row-length")
        return evaluate_nested_formulas(
            formulas, lambda formula: validate_magnitude(formula.evaluate_scalar(constants))
        )


@dataclass(frozen=True, eq=False)
class GaussianModel(Model):
    """A factor graph of real variables and linear-Gaussian factors."""

    supported_methods: ClassVar[frozenset[Method]] = frozenset({"exact", "bp"})
    requirement: ClassVar[str] = "This needs a model of `kind: gaussian` or `kind: linear`. Name one."

    gaussian_graph: GaussianGraph

    @property
    @override
    def topology(self) -> GaussianGraph:
        return self.gaussian_graph

    @cached_property
    def display_model(self) -> DiscreteModel:
        """The same topology with one state for each variable, named for its value if it is observed."""
        graph = self.gaussian_graph
        evidence = {
            name: ", ".join(f"{entry:.4g}" for entry in value) for name, value in graph.evidence.items()
        }
        variables = {name: [evidence.get(name, "0")] for name in graph.variables}
        factors = {
            name: Factor(factor.scope, np.ones((1,) * len(factor.scope)))
            for name, factor in graph.factors.items()
        }
        return DiscreteModel(self.settings, FactorGraph(variables, factors, evidence))


class ContinuousModelSettings(ModelSettings):
    """A kind of model whose variables are real."""

    observed: dict[Name, FormulaVector] = Field(default_factory=dict)  # type: ignore[assignment]
    """The evidence: a number, or a list of them, for each variable that is known exactly."""

    def build_gaussian_graph(self, constants: NamedValues) -> GaussianGraph:
        """Build the graph, without its evidence."""
        raise NotImplementedError

    @override
    def build_model(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> GaussianModel:
        constants = self.evaluate_constants(overrides)
        evidence = {
            name: _evaluate_formula_array(value, constants, "observed", name)
            for name, value in self.observed.items()
        }
        return GaussianModel(self, self.build_gaussian_graph(constants).with_evidence(evidence))


class LinearRelationSettings(Settings):
    """Σ gain × variable = value + noise."""

    gains: dict[Name, FormulaMatrix] = Field(min_length=1, max_length=MAX_TERMS)
    """Each variable's gain: a number, a row, or a matrix with a row for each equation."""
    value: FormulaVector = ZERO_FORMULA
    """The right-hand side: a number, or a list with one for each equation."""
    noise: FormulaMatrix
    """The noise's variance, a list of variances, or a covariance matrix. It may be 0, or singular."""

    def build_factor(self, sizes: dict[str, int], constants: NamedValues) -> LinearFactor:
        """Build the factor. `sizes` has the number of entries of each of the model's variables."""
        gains = {}
        equation_count = 1
        for name, gain in self.gains.items():
            require_known_name(name, sizes, "variable", "gains", name)
            gains[name] = _evaluate_formula_array(gain, constants, "gains", name)
            if isinstance(gain, Formula):  # a multiple of the identity matrix
                equation_count = max(equation_count, sizes[name])
            elif isinstance(gain[0], list):
                equation_count = max(equation_count, len(gain))
        value = _evaluate_formula_array(self.value, constants, "value")
        values = value if isinstance(value, list) else [value] * equation_count
        if len(values) > MAX_VECTOR_LENGTH:
            raise InputError(
                f"A factor has at most {MAX_VECTOR_LENGTH} equations. Split it.", code="too-many-equations"
            )
        return LinearFactor(gains, values, _evaluate_formula_array(self.noise, constants, "noise"))


class GaussianModelSettings(ContinuousModelSettings):
    """Real variables and linear-Gaussian factors, written out."""

    kind: Literal["gaussian"] = "gaussian"
    """What kind of model this is."""
    variables: VariableSizes
    """A list of scalar variables, or a mapping from each name to its number of entries."""
    factors: dict[Name, LinearRelationSettings]
    """Each factor's linear relation and its noise."""

    @override
    def count_nodes(self) -> int:
        return len(self.variables) + len(self.factors)

    @override
    def build_gaussian_graph(self, constants: NamedValues) -> GaussianGraph:
        sizes = self.variables if isinstance(self.variables, dict) else dict.fromkeys(self.variables, 1)
        if len(sizes) < len(self.variables):
            raise InputError(
                "A variable appears twice. List each one once.",
                code="duplicate-variable",
                key_path=("variables",),
            )
        factors = {}
        for name, relation in self.factors.items():
            with error_path("factors", name):
                factors[name] = relation.build_factor(sizes, constants)
        return GaussianGraph(sizes, factors)


class GaussianPriorSettings(Settings):
    """Independent Gaussian priors."""

    mean: FormulaVector = ZERO_FORMULA
    """One mean for all the variables, or a list with one for each."""
    variance: FormulaVector
    """One variance for all the variables, or a list with one for each."""


class LinearModelSettings(ContinuousModelSettings):
    """y = Hx + w, with variables x1, x2, …, a factor f for each row, and a factor g for each prior."""

    kind: Literal["linear"] = "linear"
    """What kind of model this is."""
    H: FormulaRows
    """The matrix, as a list of rows. A zero entry has no edge."""
    y: FormulaRow
    """The received samples: a number for each row."""
    noise: FormulaVector
    """The variance of the noise: one for all the rows, or a list with one for each. It may be 0."""
    prior: GaussianPriorSettings | None = None
    """The variables' means and variances. Without it, the prior is flat."""

    @override
    def count_nodes(self) -> int:
        return len(self.H) + len(self.H[0]) * (2 if self.prior else 1)

    @override
    def build_gaussian_graph(self, constants: NamedValues) -> GaussianGraph:
        H = _evaluate_formula_array(self.H, constants, "H")
        y = _evaluate_formula_array(self.y, constants, "y")
        noise = _evaluate_formula_array(self.noise, constants, "noise")
        if not self.prior:
            return linear_model(H, y, noise)
        mean = _evaluate_formula_array(self.prior.mean, constants, "prior", "mean")
        variance = _evaluate_formula_array(self.prior.variance, constants, "prior", "variance")
        return linear_model(H, y, noise, (mean, variance))

    @override
    def compute_positions(self) -> dict[str, Point]:
        """Lay out the priors, the variables and the samples in three rows of equal width."""
        if self.positions or self.layout != "auto":
            return self.positions
        sample_count, variable_count = len(self.H), len(self.H[0])
        prior_count = variable_count if self.prior else 0
        rows = (("g", prior_count, 0.0), ("x", variable_count, 0.95), ("f", sample_count, 2.25))
        width = 1.5 * max(variable_count, sample_count)
        return {
            f"{prefix}{index + 1}": ((index + 0.5) * width / count, y)
            for prefix, count, y in rows
            for index in range(count)
        }
