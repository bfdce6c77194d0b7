"""Exercises on a factor graph's structure: drawing it, and selecting nodes in it."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Literal, NamedTuple, override

from ....common.errors import InputError, TooLargeError, require_known_name
from ....engine.graphs.discrete import FactorGraph
from ....engine.graphs.structure import count_loops, list_cycles
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.drawing import GraphDrawingKey
from ....exercises.answer_keys.selections import SelectableItem, SelectionMistake, SubsetKey, format_list
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.graph_exercise import ModelExercise, format_factor_product
from ....markup.notation import format_symbol
from ....markup.settings import Name
from ....models.model import Model
from ....models.networks import BayesianNetworkSettings

MAX_CYCLES = 2000
MAX_FACTORS = 10
MAX_ANSWERS_WITH_MISTAKES = 50  # only this many accepted answers get a variables-only mistake


class DrawGraphExercise(ModelExercise):
    """The student draws the factor graph of a model's formula."""

    type: Literal["draw"] = "draw"

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        scopes = tuple(factor.scope for factor in graph.factors.values())
        if not 0 < len(scopes) <= MAX_FACTORS or not all(scopes):
            raise TooLargeError(
                f"A drawing has 1 to {MAX_FACTORS} factors, each with a variable. Choose another `model`.",
                code="graph-not-drawable",
                key_path=("model",),
            )
        factor_descriptions = [
            f"${format_symbol(name)}$ is joined to {_format_nodes(factor.scope)}"
            for name, factor in graph.factors.items()
        ]
        hints = [
            Hint("The idea", "Each function in the product is one square, however many arguments it has."),
            Hint(
                "The rule",
                "Join a square to a circle exactly when that variable is an argument of that function.",
            ),
            Hint(
                "For this product",
                f"You need {len(scopes)} squares and {len(graph.edges)} edges. "
                f"For a start, {factor_descriptions[0]}.",
            ),
        ]
        if isinstance(model.settings, BayesianNetworkSettings) and self.prompt:
            # The author's prompt describes the network, and deriving its product is part of the task.
            prompt = "Draw the factor graph of this network."
            hints.insert(0, Hint("The product", format_factor_product(graph)))
        else:
            prompt = f"Draw the factor graph of this product.\n\n{format_factor_product(graph)}"
        return Problem(
            prompt=prompt,
            answer_key=GraphDrawingKey(variables=tuple(graph.variables), scopes=scopes),
            hints=tuple(hints),
            solution="\n".join(f"- {description}." for description in factor_descriptions),
        )


class _SelectionTask(NamedTuple):
    """The parts of a `pick` problem that depend on which nodes it asks for."""

    prompt: str
    idea: str
    rule: str
    accepted: Sequence[Sequence[str]]
    mistakes: Iterable[SelectionMistake]
    default_feedback: str = ""


class PickNodesExercise(ModelExercise):
    """The student picks nodes on the graph."""

    type: Literal["pick"] = "pick"
    what: Literal["neighbours", "cycle", "leaves"]
    """The nodes to pick: one node's neighbours, the nodes of any one cycle, or all the leaves."""
    of: Name | None = None
    """The node whose neighbours are wanted. Without it, one is drawn for each learner."""

    @property
    @override
    def has_random_target(self) -> bool:
        return self.what == "neighbours" and self.of is None

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        degrees = {name: len(neighbors) for name, neighbors in graph.neighbors.items()}
        if self.what == "cycle":
            return [()] if count_loops(graph) else []
        if self.what == "leaves":
            return [()] if 1 in degrees.values() else []
        if self.of:
            require_known_name(self.of, degrees, "node", "of")
            return [(self.of,)] if degrees[self.of] else []
        return [(name,) for name, degree in degrees.items() if degree > 1]

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        match self.what:
            case "neighbours":
                task = _build_neighbor_task(graph, focus[0])
            case "leaves":
                task = _build_leaf_task(graph)
            case "cycle":
                task = _build_cycle_task(graph)

        example = task.accepted[0]
        hints = [Hint("The idea", task.idea), Hint("The rule", task.rule)]
        if len(example) > 1:
            text = f"One answer has {len(example)} nodes, and ${format_symbol(example[0])}$ is among them."
            hints.append(Hint("For this graph", text))
        return Problem(
            prompt=task.prompt,
            answer_key=SubsetKey(
                items=tuple(
                    SelectableItem(key=name, text=f"${format_symbol(name)}$", plain=name)
                    for name in graph.neighbors
                ),
                accepted=tuple(map(tuple, task.accepted)),
                mistakes=tuple(task.mistakes),
                otherwise=task.default_feedback,
            ),
            hints=tuple(hints),
            solution=f"Pick {_format_nodes(example)}.",
            inputs=ProblemInputs(model, target_highlights=GraphHighlights(focus)),
        )


def _build_neighbor_task(graph: FactorGraph, node: str) -> _SelectionTask:
    symbol = format_symbol(node)
    return _SelectionTask(
        prompt=rf"Pick the nodes in $\partial {symbol}$.",
        idea=rf"$\partial {symbol}$ is the set of nodes that are one edge away from ${symbol}$.",
        rule="A variable's neighbours are the factors that use it. A factor's neighbours are its arguments.",
        accepted=[graph.neighbors[node]],
        mistakes=_generate_neighbor_mistakes(graph, node),
    )


def _build_leaf_task(graph: FactorGraph) -> _SelectionTask:
    leaves = [name for name, neighbors in graph.neighbors.items() if len(neighbors) == 1]
    return _SelectionTask(
        prompt="Pick every leaf.",
        idea="A leaf is where a path must stop.",
        rule="A leaf has exactly one edge. It may be a variable or a factor.",
        accepted=[leaves],
        mistakes=_generate_variables_only_mistakes(graph, [leaves]),
    )


def _build_cycle_task(graph: FactorGraph) -> _SelectionTask:
    cycles = list_cycles(graph, MAX_CYCLES + 1)
    if len(cycles) > MAX_CYCLES:
        raise InputError(
            f"This graph has more than {MAX_CYCLES:,} cycles. Use a smaller one.",
            code="too-many-cycles",
            key_path=("model",),
        )
    accepted = sorted(map(_canonicalize_cycle, cycles), key=lambda cycle: (len(cycle), cycle))
    return _SelectionTask(
        prompt="Pick all the nodes of one cycle, and no others.",
        idea="Cross out the leaves, and then the nodes that become leaves. Every cycle lies in what is left.",
        rule=(
            "A cycle returns to its start without using an edge twice. "
            "Circles and squares take turns along it."
        ),
        accepted=accepted,
        mistakes=_generate_variables_only_mistakes(graph, accepted),
        default_feedback=(
            "Those nodes are not one closed path. Walk along them: "
            "each needs just two neighbours among the others."
        ),
    )


def _canonicalize_cycle(cycle: list[str]) -> list[str]:
    """Return the lexicographically smallest rotation or reflection of `cycle`."""
    start = cycle.index(min(cycle))
    forward = cycle[start:] + cycle[:start]
    backward = [forward[0], *reversed(forward[1:])]
    return min(forward, backward)


def _generate_neighbor_mistakes(graph: FactorGraph, node: str) -> Iterator[SelectionMistake]:
    neighbors = graph.neighbors[node]
    symbol = format_symbol(node)
    yield SelectionMistake(
        id="included-the-node-itself",
        keys=tuple(sorted([*neighbors, node])),
        feedback=f"${symbol}$ is not its own neighbour.",
        marks=GraphHighlights((node,)),
    )
    second_neighbors = tuple(sorted({*graph.neighbors[neighbor] for neighbor in neighbors} - {node}))
    if second_neighbors:
        yield SelectionMistake(
            id="went-two-edges",
            keys=second_neighbors,
            feedback=(
                f"You went two edges from ${symbol}$, to {_format_nodes(second_neighbors)}. "
                "A circle's neighbours are squares, and a square's are circles."
            ),
            marks=GraphHighlights(second_neighbors),
        )


def _generate_variables_only_mistakes(
    graph: FactorGraph, accepted: Sequence[Sequence[str]]
) -> Iterator[SelectionMistake]:
    variable_sets = {
        tuple(sorted(graph.variables.keys() & nodes)) for nodes in accepted[:MAX_ANSWERS_WITH_MISTAKES]
    }
    for variables in sorted(variable_sets):
        yield SelectionMistake(
            id="left-out-the-factors",
            keys=variables,
            feedback="You picked only circles. Squares are nodes too, and at least one belongs here.",
        )


def _format_nodes(nodes: Iterable[str]) -> str:
    return format_list(f"${format_symbol(name)}$" for name in nodes)
