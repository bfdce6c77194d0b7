"""A linear-Gaussian state-space model as a lesson's model."""

from dataclasses import dataclass
from typing import Annotated, ClassVar, Literal, override

from pydantic import Discriminator, Field, Tag

from ...common.errors import InputError, TooLargeError, error_path
from ...engine.state_space import StateSpace
from ...markup.formula import Formula, NamedValues
from ...models.base import MAX_ENTRIES, ModelSettings
from ...models.gaussian import GaussianModel, evaluate_nested_formulas
from ...models.model import Point

MAX_STEPS = 200
MAX_VECTOR_LENGTH = 8  # the entries of a state or a sample
MISSING_SAMPLE_KEYWORD = "missing"

# The settings keys that are also the keyword parameters of `StateSpace`.
_ARRAY_KEYS = (
    "covariance",
    "mean",
    "observation",
    "observation_noise",
    "process_noise",
    "samples",
    "transition",
)


def _get_nesting_depth(value: object) -> int:
    if not isinstance(value, list):
        return 0
    return 1 + _get_nesting_depth(value[0]) if value else 1


FormulaRow = Annotated[list[Formula], Field(min_length=1, max_length=MAX_STEPS)]
FormulaRows = Annotated[list[FormulaRow], Field(min_length=1, max_length=MAX_STEPS)]
FormulaArray = Annotated[
    Annotated[Formula, Tag("(0)")]
    | Annotated[FormulaRow, Tag("(1)")]
    | Annotated[FormulaRows, Tag("(2)")]
    | Annotated[list[FormulaRows], Field(max_length=MAX_STEPS), Tag("(3)")],
    Discriminator(lambda value: f"({min(_get_nesting_depth(value), 3)})"),
]


@dataclass(frozen=True, eq=False)
class StateSpaceModel(GaussianModel):
    """A linear-Gaussian state-space model, whose `gaussian_graph` is a chain."""

    requirement: ClassVar[str] = "This needs a model of `kind: state-space`. Name one."

    state_space: StateSpace


class StateSpaceModelSettings(ModelSettings):
    """States x1, x2, … with x' = A x + w, and a sample y = C x + v of each."""

    kind: Literal["state-space"] = "state-space"
    """What kind of model this is."""
    samples: FormulaArray
    """A number or a list for each step, 200 at most. Write `missing` for any that was not observed."""
    mean: FormulaArray
    """The first state's mean: a number, or a list of up to 8."""
    covariance: FormulaArray
    """The first state's covariance: one variance, a list of them, or a matrix."""
    transition: FormulaArray
    """A: a number, a matrix, or a list with one for each transition."""
    process_noise: FormulaArray
    """The covariance of w, or a list with one for each transition. It may be singular."""
    observation: FormulaArray = Formula("1", (1.0,))
    """C: a number, a row, a matrix, or a list with one for each step."""
    observation_noise: FormulaArray
    """The covariance of v, or a list with one for each step. It may be singular."""

    @property
    def step_count(self) -> int:
        """The number of time steps."""
        return len(self.samples) if isinstance(self.samples, list) else 0

    @override
    def count_nodes(self) -> int:
        return 3 * self.step_count

    def build_state_space(self, overrides: NamedValues) -> StateSpace:
        """Evaluate the arrays. A value in `overrides` replaces the constant of that name."""
        if self.observed:
            raise InputError(
                "Give this model's evidence in `samples`. Remove `observed`.",
                code="evidence-not-supported",
                key_path=("observed",),
            )
        constants = self.evaluate_constants(overrides)

        def evaluate_entry(formula: Formula) -> float | None:
            return None if formula.source == MISSING_SAMPLE_KEYWORD else formula.evaluate_scalar(constants)

        arrays = {}
        for key in _ARRAY_KEYS:
            with error_path(key):
                arrays[key] = evaluate_nested_formulas(getattr(self, key), evaluate_entry)
        state_space = StateSpace(**arrays)
        if max(state_space.observation.shape[1:]) > MAX_VECTOR_LENGTH:
            raise TooLargeError(
                f"A state or a sample has at most {MAX_VECTOR_LENGTH} entries. Use fewer.",
                code="vector-too-long",
            )
        return state_space

    @override
    def build_model(
        self, overrides: NamedValues, errors: list[InputError] | None = None, max_entries: int = MAX_ENTRIES
    ) -> StateSpaceModel:
        state_space = self.build_state_space(overrides)
        return StateSpaceModel(self, state_space.graph(), state_space)

    @override
    def compute_positions(self) -> dict[str, Point]:
        return {f"x{step + 1}": (2.0 * step, 0.0) for step in range(self.step_count)} | self.positions
