"""Exercises on the interaction graph: its cliques, fill-in edges and elimination orders."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from random import Random
from typing import ClassVar, Literal, NamedTuple, override

import networkx as nx
from pydantic import Field

from ....common.errors import InputError, TooLargeError, error_path
from ....engine.exact.elimination import (
    EliminationStep,
    IndexedGraph,
    best_order,
    build_elimination_graph,
    cliques,
    plan,
)
from ....engine.graphs.discrete import FactorGraph
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.order import EliminationOrderKey
from ....exercises.answer_keys.selections import SelectableItem, SelectionMistake, SubsetKey, format_list
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.graph_exercise import ModelExercise
from ....markup.notation import format_symbol
from ....markup.settings import Name
from ....models.model import Model

MAX_VARIABLES = 10
MAX_NONMAXIMAL_DISTRACTORS = 4
MAX_NEAR_CLIQUE_DISTRACTORS = 3
NONE_OPTION_KEY = "none"

VariableSet = tuple[str, ...]


def format_variable_set(variables: Iterable[str]) -> str:
    """Format `variables` as a set, in LaTeX between dollar signs."""
    return rf"$\{{{','.join(map(format_symbol, variables))}\}}$"


def _format_variables(variables: Iterable[str]) -> str:
    return format_list(f"${format_symbol(name)}$" for name in variables)


def _format_set_key(variables: Sequence[str]) -> str:
    return " – ".join(variables)


def _build_set_item(variables: Sequence[str]) -> SelectableItem:
    return SelectableItem(key=_format_set_key(variables), text=format_variable_set(variables))


def _build_mistake(
    mistake_id: str, selected_sets: Iterable[Sequence[str]], feedback: str, highlighted: Iterable[str] = ()
) -> SelectionMistake:
    keys = tuple(sorted(map(_format_set_key, selected_sets))) or (NONE_OPTION_KEY,)
    return SelectionMistake(
        id=mistake_id, keys=keys, feedback=feedback, marks=GraphHighlights(tuple(highlighted))
    )


def _require_variable_limit(graph: FactorGraph) -> None:
    if len(graph.variables) > MAX_VARIABLES:
        raise TooLargeError(
            f"This exercise is limited to {MAX_VARIABLES} variables, and `model` has {len(graph.variables)}. "
            "Use a smaller model.",
            code="too-many-variables",
            key_path=("model",),
        )


class InteractionGraphExercise(ModelExercise):
    """An exercise on the graph in which two variables are adjacent if they share a factor."""

    default_loop_count: ClassVar[int] = 3


class CliquesExercise(InteractionGraphExercise):
    """The student ticks the maximal, or the maximum, cliques of the graph of the variables."""

    type: Literal["cliques"] = "cliques"
    what: Literal["maximal", "maximum"] = "maximal"
    """Cliques that cannot grow, or the largest ones."""

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        _require_variable_limit(graph)
        sizes = {len(clique) for clique in cliques(graph, maximal=True)}
        # A generated graph must distinguish maximal from maximum. An author's graph needs only an edge.
        is_suitable = len(sizes) > 1 if self.generates_graph else max(sizes, default=0) > 1
        return [()] if is_suitable else []

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        interaction_graph = build_elimination_graph(model.graph)
        maximal = cliques(model.graph, maximal=True)  # in increasing size
        maximum = [clique for clique in maximal if len(clique) == len(maximal[-1])]
        correct = maximal if self.what == "maximal" else maximum
        nonmaximal = [
            clique for clique in reversed(cliques(model.graph)) if clique not in maximal and len(clique) > 1
        ][:MAX_NONMAXIMAL_DISTRACTORS]
        near_cliques = _find_near_cliques(interaction_graph)[:MAX_NEAR_CLIQUE_DISTRACTORS]

        mistakes = []
        if maximal != maximum:
            feedback = (
                "You mixed up the two words. A *maximal* clique cannot grow, however small it is. "
                "A *maximum* clique is as large as any."
            )
            confused = maximum if self.what == "maximal" else maximal
            mistakes.append(_build_mistake("confused-maximal-and-maximum", confused, feedback))
        if nonmaximal:
            feedback = f"{format_variable_set(nonmaximal[0])} is a clique, but it lies inside a larger one."
            mistakes.append(
                _build_mistake("ticked-every-clique", maximal + nonmaximal, feedback, nonmaximal[0])
            )
        for variables in near_cliques:
            pair = next(pair for pair in combinations(variables, 2) if not interaction_graph.has_edge(*pair))
            feedback = (
                f"{format_variable_set(variables)} is not a clique: no edge joins {_format_variables(pair)}."
            )
            mistakes.append(_build_mistake("missed-an-absent-edge", [*correct, variables], feedback, pair))

        options = sorted(maximal + nonmaximal + near_cliques, key=lambda option: (len(option), option))
        return Problem(
            prompt=f"Tick every {self.what} clique of this graph.",
            answer_key=SubsetKey(
                items=tuple(map(_build_set_item, options)),
                accepted=(tuple(map(_format_set_key, correct)),),
                mistakes=tuple(mistakes),
            ),
            hints=(
                Hint("The idea", "In a clique, every two variables are joined by an edge."),
                Hint(
                    "The rule",
                    "A clique is maximal if no other variable is joined to all its members. "
                    "It is maximum if no clique is larger.",
                ),
                Hint(
                    "For this graph",
                    f"There {'are' if len(correct) > 1 else 'is'} {len(correct)}, and the largest has "
                    f"{len(correct[-1])} variables.",
                ),
            ),
            solution=f"Tick {format_list(map(format_variable_set, correct))}.",
            inputs=ProblemInputs(model, view="variables"),
        )


def _find_near_cliques(interaction_graph: nx.Graph[str]) -> list[VariableSet]:
    """Find the sets of four, and then of three, variables that are one edge short of a clique."""
    return [
        variables
        for size in (4, 3)
        for variables in combinations(interaction_graph, size)
        if interaction_graph.subgraph(variables).size() == size * (size - 1) // 2 - 1
    ]


class FillInExercise(InteractionGraphExercise):
    """The student predicts the edges that eliminating some variables adds."""

    type: Literal["fill-in"] = "fill-in"
    order: list[Name] = Field(default_factory=list)
    """The variables to eliminate. Without it, two are drawn for each learner."""

    @property
    @override
    def has_random_target(self) -> bool:
        return not self.order

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        if self.order:
            with error_path("order"):
                _require_variable_limit(graph)
                IndexedGraph(graph).get_indices(self.order)
            return [tuple(self.order)]
        _require_variable_limit(graph)
        pairs = [pair for a, b in build_elimination_graph(graph).edges for pair in ((a, b), (b, a))]
        rng.shuffle(pairs)
        for pair in pairs:
            if all(step.fill_edges for step in plan(graph, order=pair)[:2]):
                return [pair]
        return []

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        interaction_graph = build_elimination_graph(model.graph)
        steps = plan(model.graph, order=focus)[: len(focus)]
        fill_edges = [*step.fill_edges for step in steps]
        absent_edges = [
            pair for pair in combinations(interaction_graph, 2) if not interaction_graph.has_edge(*pair)
        ]
        order_text = ", then ".join(f"${format_symbol(name)}$" for name in focus)
        return Problem(
            prompt=f"Eliminate {order_text}. Tick every pair that a fill-in edge joins along the way.",
            answer_key=SubsetKey(
                items=(
                    *map(_build_set_item, absent_edges),
                    SelectableItem(key=NONE_OPTION_KEY, text="“No new edge”"),
                ),
                accepted=(tuple(map(_format_set_key, fill_edges)) or (NONE_OPTION_KEY,),),
                mistakes=tuple(_generate_fill_in_mistakes(interaction_graph, steps)),
            ),
            hints=(
                Hint("The idea", "Summing a variable out leaves one new factor on all its neighbours."),
                Hint(
                    "The rule",
                    "Join every two neighbours that are not yet joined, and then remove the variable. "
                    "The next one sees the new edges.",
                ),
                Hint("For this graph", " ".join(map(_describe_neighbors, steps))),
            ),
            solution=" ".join(f"{_describe_neighbors(step)} {_describe_fill_edges(step)}" for step in steps),
            inputs=ProblemInputs(model, target_highlights=GraphHighlights(focus), view="variables"),
        )


def _describe_neighbors(step: EliminationStep) -> str:
    neighbors = _format_variables(step.neighbors) if step.neighbors else "none"
    return f"When ${format_symbol(step.variable)}$ goes, its neighbours are {neighbors}."


def _describe_fill_edges(step: EliminationStep) -> str:
    edges = format_list(map(format_variable_set, step.fill_edges)) if step.fill_edges else "nothing"
    return f"That adds {edges}."


def _generate_fill_in_mistakes(
    interaction_graph: nx.Graph[str], steps: Sequence[EliminationStep]
) -> Iterator[SelectionMistake]:
    fill_edges = [*step.fill_edges for step in steps]
    original_neighborhoods = [set(interaction_graph[step.variable]) for step in steps]
    # The fill-in edges that do not depend on an earlier fill-in edge.
    direct_edges = [
        edge
        for edge in fill_edges
        if any(set(edge) <= neighborhood for neighborhood in original_neighborhoods)
    ]
    if direct_edges != fill_edges:
        yield _build_mistake(
            "ignored-earlier-fill-in",
            direct_edges,
            "You used each variable's neighbours in the original graph. "
            "An edge added by one step makes new neighbours for the next.",
            [step.variable for step in steps[1:]],
        )
    for step in steps:
        for omitted_edge in step.fill_edges:
            other_edges = [edge for edge in fill_edges if edge != omitted_edge]
            if other_edges != direct_edges:
                yield _build_mistake(
                    "missed-a-fill-in-edge",
                    other_edges,
                    f"An edge is missing. When ${format_symbol(step.variable)}$ goes, its neighbours are "
                    f"{_format_variables(step.neighbors)}, and every two of them must be joined.",
                    step.neighbors,
                )


class _BoundedOrder(NamedTuple):
    """A limit on the entries of any one table, and an elimination order that meets it."""

    max_entries: int
    order: list[str]


class EliminationOrderExercise(InteractionGraphExercise):
    """The student gives an elimination order whose largest table is within a bound."""

    type: Literal["order"] = "order"
    query: list[Name] = Field(default_factory=list)
    """The variables to keep."""
    largest: int | None = Field(None, ge=1)
    """The most entries that any one table may have. By default, the fewest possible."""

    def _find_bounded_order(self, graph: FactorGraph) -> _BoundedOrder:
        with error_path("query"):
            _require_variable_limit(graph)
            order = best_order(graph, self.query, by_largest_table=True)
        optimal_bound = max((step.entry_count for step in plan(graph, self.query, order)), default=0)
        if self.largest and self.largest < optimal_bound:
            raise InputError(
                f"`largest` is {self.largest}. No order keeps its tables that small. "
                f"Allow {optimal_bound} or more.",
                code="infeasible-table-bound",
                key_path=("largest",),
            )
        return _BoundedOrder(self.largest or optimal_bound, order)

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        max_entries, order = self._find_bounded_order(graph)
        if not self.generates_graph:
            return [()] if order else []
        # A generated problem must not be solved by the order in which the variables are declared.
        declared_order = [name for name in graph.variables if name in order]
        exceeds_bound = any(
            step.entry_count > max_entries for step in plan(graph, self.query, declared_order)
        )
        return [()] if exceeds_bound else []

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph = model.graph
        max_entries, order = self._find_bounded_order(graph)
        interaction_graph = build_elimination_graph(graph)
        state_counts = {name: len(graph.variables[name]) for name in interaction_graph}
        exception = f" but {_format_variables(self.query)}" if self.query else ""
        table_sizes = format_list(str(step.entry_count) for step in plan(graph, self.query, order))
        return Problem(
            prompt=(
                f"{_describe_state_counts(state_counts)} Give an order that eliminates every "
                f"variable{exception}, and never sums over a table of more than {max_entries} entries."
            ),
            answer_key=EliminationOrderKey(
                items=tuple(
                    SelectableItem(key=name, plain=name) for name in state_counts if name not in self.query
                ),
                sizes=state_counts,
                edges=tuple(interaction_graph.edges),
                bound=max_entries,
                example=tuple(order),
            ),
            hints=(
                Hint(
                    "The idea",
                    "A step's table covers the variable and all its neighbours at that time, "
                    "fill-in included.",
                ),
                Hint(
                    "The rule",
                    "Prefer a variable whose neighbours are already a clique. "
                    "Failing that, take one that adds few edges.",
                ),
                Hint("For this graph", f"One good order begins with ${format_symbol(order[0])}$."),
            ),
            solution=f"One such order is {_format_variables(order)}. Its tables have {table_sizes} entries.",
            inputs=ProblemInputs(
                model, target_highlights=GraphHighlights(tuple(self.query)), view="variables"
            ),
        )


def _describe_state_counts(state_counts: dict[str, int]) -> str:
    distinct_counts = set(state_counts.values())
    if len(distinct_counts) == 1:
        return f"Each variable has {distinct_counts.pop()} states."
    counts = format_list(f"{count} for ${format_symbol(name)}$" for name, count in state_counts.items())
    return f"The numbers of states are {counts}."
