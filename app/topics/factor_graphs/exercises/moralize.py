"""The exercise on moralization, which converts a Bayesian network to a Markov random field."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from random import Random
from typing import Literal, Self, override

import numpy as np
from pydantic import model_validator

from ....common.errors import InputError, TooLargeError
from ....engine.graphs.discrete import FactorGraph
from ....engine.networks import (
    VariablePair,
    find_moral_edges,
    find_parents,
    from_bayesian_network,
    list_parent_edges,
)
from ....exercises.answer_keys.pairs import PairsKey, build_pair_items, build_pair_keys, format_pair
from ....exercises.answer_keys.selections import SelectionMistake, format_list
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.graph_exercise import ModelExercise
from ....markup.notation import format_symbol
from ....models.model import Model

MAX_VARIABLES = 8

ParentsByVariable = Mapping[str, Sequence[str]]


class MoralizeExercise(ModelExercise):
    """The student ticks the edges of the Markov random field that a Bayesian network becomes."""

    type: Literal["moralize"] = "moralize"

    @model_validator(mode="after")
    def _validate_size(self) -> Self:
        if self.generates_graph and self.size < 3:
            raise InputError(
                f"Two parents and a child need a `size` of 3 or more, got {self.size}.",
                code="network-too-small",
                key_path=("size",),
            )
        return self

    @override
    def randomize_graph(self, graph: FactorGraph | None, rng: Random) -> FactorGraph:
        if self.generates_graph:
            return _generate_bayesian_network(self.size, rng, allow_loop="tree" not in self.vary)
        return super().randomize_graph(graph, rng)

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        parents = _require_bayesian_network(model.graph)
        variables = tuple(parents)
        parent_edges = list_parent_edges(parents)
        moral_edges = find_moral_edges(parents)
        arrows = format_list(
            rf"${format_symbol(parent)} \to {format_symbol(child)}$" for parent, child in parent_edges
        )
        solution_lines = [f"- The arrows give {format_list(map(format_pair, parent_edges))}."]
        solution_lines += [
            f"- {format_pair(pair)} is added, "
            f"because both are parents of {_format_common_child(parents, pair)}."
            for pair in moral_edges
        ]
        return Problem(
            prompt=f"A Bayesian network has the arrows {arrows}. Tick every edge of its moral graph.",
            answer_key=PairsKey(
                variables=variables,
                items=build_pair_items(variables),
                accepted=(build_pair_keys(variables, parent_edges + moral_edges),),
                mistakes=tuple(_generate_mistakes(parents)),
            ),
            hints=(
                Hint("The idea", "A variable and its parents share one factor, so they must form a clique."),
                Hint("The rule", "Keep every arrow as an edge. Then join any two parents of the same child."),
                Hint(
                    "For this network",
                    f"The arrows give {len(parent_edges)} of the edges, "
                    f"and joining parents gives {len(moral_edges)} more.",
                ),
            ),
            solution="\n".join(solution_lines),
            inputs=ProblemInputs(model, view="network"),
        )


def _require_bayesian_network(graph: FactorGraph) -> ParentsByVariable:
    """Return each variable's parents, if `graph` is a small Bayesian network with at least one edge."""
    if len(graph.variables) > MAX_VARIABLES:
        raise TooLargeError(
            f"This exercise is limited to {MAX_VARIABLES} variables, and `model` has {len(graph.variables)}. "
            "Use a smaller model.",
            code="too-many-variables",
            key_path=("model",),
        )
    try:
        parents = find_parents(graph)
    except InputError as error:
        raise InputError(
            f"This model is not a Bayesian network. {error}",
            code="not-a-bayesian-network",
            key_path=("model",),
        ) from None
    if not list_parent_edges(parents):
        raise InputError(
            "This network has no arrows to ask about. Choose another `model`.",
            code="network-has-no-edges",
            key_path=("model",),
        )
    return parents


def _format_common_child(parents: ParentsByVariable, pair: VariablePair) -> str:
    child = next(variable for variable in parents if set(pair) <= set(parents[variable]))
    return f"${format_symbol(child)}$"


def _generate_mistakes(parents: ParentsByVariable) -> Iterator[SelectionMistake]:
    variables = tuple(parents)
    parent_edges = list_parent_edges(parents)
    moral_edges = find_moral_edges(parents)
    correct_keys = build_pair_keys(variables, parent_edges + moral_edges)

    def build_mistake(mistake_id: str, pairs: Sequence[VariablePair], feedback: str) -> SelectionMistake:
        return SelectionMistake(id=mistake_id, keys=build_pair_keys(variables, pairs), feedback=feedback)

    def filter_incorrect(pairs: Sequence[VariablePair]) -> list[VariablePair]:
        return [pair for pair in pairs if build_pair_keys(variables, [pair])[0] not in correct_keys]

    if moral_edges:
        # The answer omits either all the moral edges or exactly one.
        for omitted in dict.fromkeys([tuple(moral_edges), *((pair,) for pair in moral_edges)]):
            yield build_mistake(
                "did-not-marry-the-parents",
                parent_edges + [pair for pair in moral_edges if pair not in omitted],
                f"You left the parents of {_format_common_child(parents, omitted[0])} unmarried. "
                "They are in one factor with their child, so each pair of them needs an edge.",
            )
        yield build_mistake(
            "left-out-the-arrows",
            moral_edges,
            "Those are the new edges. Every arrow stays as well, without its head.",
        )

    sibling_pairs = [(a, b) for a, b in combinations(variables, 2) if set(parents[a]) & set(parents[b])]
    if incorrect_pairs := filter_incorrect(sibling_pairs):
        for included_moral_edges in (moral_edges, []):
            yield build_mistake(
                "married-the-children",
                parent_edges + included_moral_edges + sibling_pairs,
                f"You joined {format_pair(incorrect_pairs[0])}, which share a parent but no factor. "
                "It is the parents of one child that are joined.",
            )

    grandparent_pairs = [
        (grandparent, child) for parent, child in parent_edges for grandparent in parents[parent]
    ]
    if incorrect_pairs := filter_incorrect(grandparent_pairs):
        yield build_mistake(
            "joined-a-grandparent",
            parent_edges + moral_edges + grandparent_pairs,
            f"You joined {format_pair(incorrect_pairs[0])}, which are two arrows apart. "
            "A variable's factor holds its parents, and not theirs.",
        )


def _generate_bayesian_network(size: int, rng: Random, *, allow_loop: bool) -> FactorGraph:
    """Generate a polytree, with one extra edge if `allow_loop`, that has at least one moral edge."""
    variables = [f"x{number}" for number in range(1, size + 1)]
    while True:
        order = rng.sample(variables, size)
        edges = {frozenset((order[index], rng.choice(order[:index]))) for index in range(1, size)}
        if allow_loop and size > 3:  # a triangle has no moral edge
            absent_edges = [pair for pair in combinations(variables, 2) if set(pair) not in edges]
            edges.add(frozenset(rng.choice(absent_edges)))
        # Every edge points from the lower index to the higher, so the network is acyclic.
        parents = {
            child: [parent for parent in variables[:index] if {parent, child} in edges]
            for index, child in enumerate(variables)
        }
        if find_moral_edges(parents):
            conditionals = {
                child: (parents[child], np.full([2] * (len(parents[child]) + 1), 0.5)) for child in variables
            }
            return from_bayesian_network(dict.fromkeys(variables, (0, 1)), conditionals)
