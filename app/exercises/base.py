"""An exercise, the parameters drawn for it, and the problem that they instantiate."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import sha256
from random import Random
from threading import Lock
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from pydantic import BeforeValidator, Field, WithJsonSchema

from ..common.errors import ImpossibleEvidenceError, InputError, TooLargeError, error_path
from ..engine.bp.derivation import Operand
from ..engine.graphs.discrete import Factor, FactorGraph
from ..markup.blocks import Block
from ..markup.formula import NUMBER_PATTERN, Formula
from ..markup.settings import Id, Name, Prose, Title, iter_leaf_values
from ..models.model import Model
from .answer_keys.base import AnswerKey, GraphHighlights, StoredData
from .answer_keys.numbers import Tolerance
from .context import EvaluationContext
from .revisions import dump_exercise_settings, dump_model_settings
from .variants import ParameterRange, ParameterSetting

STORED_PROBLEM_VERSION = 1
MAX_DRAWS = 120
# A penalty up to MAX_MINOR_PENALTY is accepted after this many draws that do not improve on it.
MAX_DRAWS_WITHOUT_IMPROVEMENT = 20
MAX_MINOR_PENALTY = 2
MAX_INPUT_VALUE = 200  # larger inputs are inconvenient for hand arithmetic


class StoredGraph(StoredData):
    """A factor graph as JSON data: (name, states) for a variable, and (name, scope, table) for a factor."""

    variables: list[tuple[str, tuple[str, ...]]]
    factors: list[tuple[str, tuple[str, ...], Any]]
    evidence: dict[str, str]

    def __hash__(self) -> int:
        factors = tuple((name, scope, tuple(np.ravel(table).tolist())) for name, scope, table in self.factors)
        return hash((tuple(self.variables), factors, frozenset(self.evidence.items())))

    @staticmethod
    def from_graph(graph: FactorGraph) -> StoredGraph:
        """Convert `graph` to its stored form."""
        return StoredGraph(
            variables=list(graph.variables.items()),
            factors=[(name, factor.scope, factor.table.tolist()) for name, factor in graph.factors.items()],
            evidence=dict(graph.evidence),
        )

    def build_graph(self) -> FactorGraph:
        """Rebuild the factor graph."""
        factors = {name: Factor(scope, table) for name, scope, table in self.factors}
        return FactorGraph(dict(self.variables), factors, self.evidence)


class ProblemParameters(StoredData):
    """Every random choice in a problem. It is hashable, so it can be a cache key.

    Attributes:
        values: The value of each numeric parameter.
        graph: The randomized graph, if it differs from the lesson's model.
        focus: What the problem asks about, such as the two nodes of a message.
    """

    values: dict[str, float] = Field(default_factory=dict)
    graph: StoredGraph | None = None
    focus: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash((frozenset(self.values.items()), self.graph, self.focus))


class Hint(NamedTuple):
    """One hint. `text` is Markdown."""

    title: str
    text: str


class ProblemInputs(NamedTuple):
    """The graph and the given values that are displayed with a problem.

    Attributes:
        target_highlights: What the student must compute.
        sent_highlights: The messages that are drawn as already sent.
    """

    model: Model | None = None
    operands: tuple[Operand, ...] = ()
    target_highlights: GraphHighlights = GraphHighlights()
    sent_highlights: GraphHighlights = GraphHighlights()
    view: Literal["factors", "variables", "network"] = "factors"


@dataclass(frozen=True, eq=False)
class Problem:
    """One variant of an exercise. `prompt`, `hints` and `solution` are Markdown, rendered in `context`."""

    prompt: str
    answer_key: AnswerKey
    solution: str
    hints: tuple[Hint, ...] = ()
    inputs: ProblemInputs = ProblemInputs()  # noqa: RUF009
    note: str = ""  # the convention for the answer: plain text, with LaTeX between dollar signs
    parameters: ProblemParameters = field(default_factory=ProblemParameters)
    context: EvaluationContext = field(default_factory=EvaluationContext)

    @property
    def all_hints(self) -> tuple[Hint, ...]:
        """The hints, followed by the solution."""
        return (*self.hints, Hint("Worked answer", self.solution))

    @cached_property
    def quality_penalty(self) -> int:
        """The answer key's penalty, plus 1 if an operand is too large or is uninformative."""
        operands = self.inputs.operands
        has_large_value = any(value > MAX_INPUT_VALUE for operand in operands for value in operand.values)
        has_uniform_operand = any(
            len(set(operand.values)) == 1 and operand.values[0] != 1 for operand in operands
        )
        input_penalty = 1 if has_large_value or has_uniform_operand else 0
        return self.answer_key.compute_quality_penalty() + input_penalty

    @cached_property
    def stored_data(self) -> dict[str, Any]:
        """The parameters and the answer key as JSON data, without any wording."""
        return {
            "version": STORED_PROBLEM_VERSION,
            "draw": self.parameters.model_dump(mode="json", by_alias=True),
            "key": self.answer_key.model_dump(mode="json", by_alias=True),
        }


def compute_json_digest(value: object) -> str:
    """Return 32 hexadecimal digits of the SHA-256 digest of `value` as JSON. The result is stored."""
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _parse_tolerance(value: object) -> Tolerance:
    text = str(value).strip()
    amount = text.removesuffix("%").strip()
    if not NUMBER_PATTERN.fullmatch(amount) or not 0 <= float(amount) < 1e300:
        raise InputError(
            f"A tolerance is a number such as 0.001, or a percentage such as 1%. Got '{text[:60]}'.",
            code="invalid-tolerance",
        )
    if text.endswith("%"):
        return Tolerance(amount=float(amount) / 100, relative=True)
    return Tolerance(amount=float(amount), relative=False)


ToleranceSetting = Annotated[
    Tolerance, BeforeValidator(_parse_tolerance), WithJsonSchema({"type": ["string", "number"]})
]


class Exercise(Block):
    """An exercise. A subclass implements `build_problem`, and may extend `draw_parameters`."""

    counter_label: ClassVar[str] = "Exercise"
    # The YAML keys that do not affect whether an answer is correct, and so do not enter the revision.
    ungraded_keys: ClassVar[frozenset[str]] = frozenset(
        {"id", "title", "prompt", "hints", "solution", "skill", "formerly", "mistakes", "overlook"}
    )

    id: Id
    """A name for the exercise, unique in its lesson. Students' work is kept under it."""
    title: Title = ""
    """A few words after the exercise's number."""
    prompt: Prose | None = None
    """What the student is asked. Where the engine words the question, this comes before it."""
    parameters: dict[Name, ParameterSetting] = Field(default_factory=dict)
    """Values drawn for each learner: a list to choose from, a range, or a formula in earlier parameters."""
    hints: list[Prose] = Field(default_factory=list)
    """Hints, given one at a time before the engine's own."""
    solution: Prose | None = None
    """More explanation, shown with the worked answer and after a right one."""
    skill: Id | None = None
    """The skill that this exercise practises, from the lesson's `skills`."""
    formerly: list[Name] = Field(default_factory=list)
    """Earlier ids of this exercise, as `id` or `lesson/id`, whose attempts still count."""

    @property
    def is_randomized(self) -> bool:
        """Whether different seeds can give different problems."""
        return any(not isinstance(setting, Formula) for setting in self.parameters.values())

    @property
    def has_random_values(self) -> bool:
        """Whether the numbers are random, rather than only the target within a fixed model."""
        return self.is_randomized

    @property
    def skill_id(self) -> str:
        """The id of the skill. An exercise without `skill` is a skill by itself."""
        return self.skill or f"#{self.id}"

    @property
    def depends_on_seed(self) -> bool:
        """Whether the seed affects anything that is displayed, including the order of options."""
        return self.is_randomized

    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        """Build the generated part of the problem. `context` already includes `parameters`."""
        raise NotImplementedError

    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        """Make the random choices for one problem. The order of the calls to `rng` must not change."""
        values: dict[str, float] = {}
        for name, setting in self.parameters.items():
            with error_path("parameters", name):
                if not name.isidentifier():
                    raise InputError(
                        f"A formula cannot name '{name}'. Use letters, digits and _ only.",
                        code="invalid-parameter-name",
                    )
                if isinstance(setting, ParameterRange):
                    values[name] = setting.draw_value(rng)
                else:
                    formula = rng.choice(setting) if isinstance(setting, list) else setting
                    values[name] = replace(context, values=dict(values)).evaluate_scalar(formula)
        return ProblemParameters(values=values)

    def build_context(self, context: EvaluationContext, parameters: ProblemParameters) -> EvaluationContext:
        """Return the lesson's `context` with `parameters` applied."""
        return replace(context, values=parameters.values)

    def instantiate_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        """Build the problem for `parameters`, and add the author's prompt, hints and solution."""
        context = self.build_context(context, parameters)
        generated = self.build_problem(context, parameters)
        return replace(
            generated,
            prompt="\n\n".join(filter(None, (self.prompt, generated.prompt))),
            hints=(*(Hint("Hint", text) for text in self.hints), *generated.hints),
            solution="\n\n".join(filter(None, (generated.solution, self.solution))),
            parameters=parameters,
            context=context,
        )

    def generate_problem(self, context: EvaluationContext, seed: str) -> Problem:
        """Return the first problem drawn from `seed` with no quality penalty, or else the best one drawn.

        Raises:
            InputError: A setting is invalid, or no draw gives a valid problem.
        """
        rng = Random(seed)
        best_problem, lowest_penalty, draws_since_improvement = None, 0, 0
        last_error: InputError = ImpossibleEvidenceError()
        for _ in range(MAX_DRAWS if self.is_randomized else 1):
            try:
                problem = self._draw_problem(context, rng)
            except InputError as error:
                if not _is_retryable_draw_error(error):
                    raise
                last_error = error
                continue
            penalty = problem.quality_penalty
            draws_since_improvement += 1
            if best_problem is None or penalty < lowest_penalty:
                best_problem, lowest_penalty, draws_since_improvement = problem, penalty, 0
            has_stalled = draws_since_improvement > MAX_DRAWS_WITHOUT_IMPROVEMENT
            if lowest_penalty == 0 or (lowest_penalty <= MAX_MINOR_PENALTY and has_stalled):
                break
        if best_problem is None:
            raise last_error
        return best_problem

    def _draw_problem(self, context: EvaluationContext, rng: Random) -> Problem:
        parameters = self.draw_parameters(context, rng)
        if self.has_random_values:
            return self.instantiate_problem(context, parameters)
        # A fixed model has few targets, so the search for a good problem repeats them.
        return _instantiate_cached_problem(self, context, parameters).problem

    def iter_model_names(self) -> Iterator[str]:
        """Yield the name of each model that the correct answer depends on."""
        for key_path, value in iter_leaf_values(self):
            if isinstance(value, Formula) and key_path[0] not in self.ungraded_keys:
                yield from (call.arguments[0] for call in value.quantity_calls)

    def dump_graded_fields(self) -> dict[str, Any]:
        """Dump the non-default settings that affect grading, under their stored names."""
        return dump_exercise_settings(self, self.ungraded_keys | {"type"})

    def compute_revision(self, context: EvaluationContext) -> str:
        """Return a digest of everything that determines the answer. Rewording does not change it."""
        models = {name: self._dump_graded_model(context.get_model(name)) for name in self.iter_model_names()}
        return compute_json_digest([self.type, self.dump_graded_fields(), models])

    def _dump_graded_model(self, model: Model) -> list[object]:
        stored = StoredGraph.from_graph(model.display_model.graph)
        data: list[object] = [sorted(stored.variables), sorted(stored.factors), stored.evidence]
        # The tables show neither the effect of an overridden constant nor the numbers of a Gaussian model.
        if model.display_model is not model or model.settings.constants.keys() & self.parameters.keys():
            data.append(dump_model_settings(model.settings))
        return data


def _is_retryable_draw_error(error: InputError) -> bool:
    """Return whether another draw may avoid `error`, as with impossible evidence or a division by zero."""
    return not isinstance(error, TooLargeError) and (not error.key_path or error.key_path[0] == "answer")


class _CachedProblem(NamedTuple):
    exercise: Exercise  # referenced so that its `id()` cannot be reused while that is in a cache key
    problem: Problem


@cached(
    LRUCache(maxsize=1024),
    key=lambda exercise, context, parameters: (id(exercise), context, parameters),
    lock=Lock(),
)
def _instantiate_cached_problem(
    exercise: Exercise, context: EvaluationContext, parameters: ProblemParameters
) -> _CachedProblem:
    return _CachedProblem(exercise, exercise.instantiate_problem(context, parameters))
