"""Exercises on counting numbers, and on whether they count every node exactly once."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from random import Random
from string import ascii_uppercase
from typing import Literal, Self, override

import numpy as np
from pydantic import Field, model_validator

from ....common.errors import InputError
from ....engine.generalized_bp.propagation import generate_region_names
from ....engine.graphs.discrete import Factor, FactorGraph
from ....engine.regions import RegionGraph
from ....exercises.answer_keys.numbers import NumbersKey, NumericMistake, Tolerance
from ....exercises.answer_keys.selections import SelectableItem, SelectionMistake, SubsetKey
from ....exercises.base import Hint, Problem, ProblemInputs
from ....exercises.graph_exercise import ModelExercise
from ....exercises.mistakes import build_numeric_mistake
from ....markup.notation import format_symbol
from ....models.model import Model
from ..regions import (
    LargeRegions,
    RegionMethod,
    build_region_graph,
    format_count_sum,
    format_node_count,
    format_signed_count,
    format_symbol_names,
    require_region_limit,
)

NONE_OPTION_KEY = " none"  # the leading space avoids a collision with any node name
MAX_GENERATED_REGIONS = 9


class RegionExercise(ModelExercise):
    """An exercise on one of a model's region graphs."""

    regions: RegionMethod = "clusters"
    """The regions: clusters (`large` and the overlaps), bethe, loops or junction."""
    large: LargeRegions = ()
    """Large regions, each a list of variables or factors. A factor outside them is one too."""
    size: int = Field(6, ge=5, le=8)
    """The number of variables in a drawn tree or graph, from 5 to 8."""

    @model_validator(mode="after")
    def _validate_large(self) -> Self:
        if self.large and (self.generates_graph or self.regions != "clusters"):
            raise InputError(
                "`large` needs a fixed model, and `regions: clusters`. Leave it out.",
                code="large-regions-not-applicable",
                key_path=("large",),
            )
        return self

    def build_region_graph(self, graph: FactorGraph) -> RegionGraph:
        """Build the region graph that the settings select."""
        return require_region_limit(build_region_graph(graph, self.regions, self.large))

    @override
    def randomize_graph(self, graph: FactorGraph | None, rng: Random) -> FactorGraph:
        if "graph" in self.vary:
            return _generate_overlapping_graph(self.size, rng)
        return super().randomize_graph(graph, rng)


def _generate_overlapping_graph(size: int, rng: Random) -> FactorGraph:
    """Generate three or four large factors with intersecting overlaps, and one factor in an overlap."""
    names = [f"x{k}" for k in range(1, size + 1)]
    while True:
        large = [set(rng.sample(names, rng.randint(3, 4))) for _ in range(rng.randint(3, 4))]
        overlaps = {frozenset(a & b) for a, b in combinations(large, 2)} - {frozenset()}
        pairs = sorted(sorted(overlap) for overlap in overlaps if len(overlap) == 2)
        has_nested_scopes = any(a <= b or b <= a for a, b in combinations(large, 2))
        has_intersecting_overlaps = any(set(a) & set(b) for a, b in combinations(pairs, 2))
        if has_intersecting_overlaps and not has_nested_scopes and len(set().union(*large)) == size:
            scopes = [*sorted(map(sorted, large)), rng.choice(pairs)]
            factors = {
                f"f{letter}": Factor(variables, np.ones([2] * len(variables)))
                for letter, variables in zip(ascii_uppercase, scopes, strict=False)
            }
            graph = FactorGraph(dict.fromkeys(names, "01"), factors)
            if len(build_region_graph(graph, "clusters").regions) <= MAX_GENERATED_REGIONS:
                return graph


def _format_region_table(
    header: Sequence[str], regions: RegionGraph, format_cells: Callable[[int], Sequence[str]]
) -> str:
    rows = [
        [f"${format_symbol(name)}$", *format_cells(index)]
        for index, name in enumerate(generate_region_names(regions))
    ]
    return "\n".join(
        f"| {' | '.join(row)} |" for row in [["Region", *header], ["---"] * (1 + len(header)), *rows]
    )


class CountingNumbersExercise(RegionExercise):
    """The student computes the counting numbers of the regions that have parents."""

    type: Literal["counting-numbers"] = "counting-numbers"

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        return [()] if self.build_region_graph(graph).links else []

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        regions = self.build_region_graph(model.graph)
        names = generate_region_names(regions)
        child_regions = [region for region, parents in enumerate(regions.parents) if parents]

        def format_cells(region: int) -> list[str]:
            parents = format_symbol_names(names[parent] for parent in regions.parents[region])
            return [format_symbol_names(regions.regions[region].variables), parents]

        def explain_count(region: int) -> str:
            ancestors = sorted(regions.ancestors[region])
            ancestor_names = format_symbol_names(names[ancestor] for ancestor in ancestors)
            ancestor_sum = format_count_sum([regions.counting_numbers[ancestor] for ancestor in ancestors])
            return (
                f"${format_symbol(names[region])}$ lies below {ancestor_names}, so "
                f"$c = 1 - ({ancestor_sum}) = {regions.counting_numbers[region]}$."
            )

        hints = [
            Hint(
                "The idea",
                "A region with no parent has $c = 1$. Work downwards: each other region's number is 1 "
                "minus the sum of the numbers of all the regions above it.",
            )
        ]
        if len(child_regions) > 1:
            hints.append(Hint("The first one", explain_count(child_regions[0])))
        return Problem(
            prompt="Give the counting number of each region that has a parent.\n\n"
            + _format_region_table(["Variables", "Parents"], regions, format_cells),
            answer_key=NumbersKey(
                right=tuple(regions.counting_numbers[region] for region in child_regions),
                tolerance=Tolerance(amount=0, relative=False),
                mistakes=tuple(_generate_counting_mistakes(regions, child_regions)),
                labels=tuple(f"c_{{{format_symbol(names[region])}}}" for region in child_regions),
                spoken=tuple(f"Counting number of {names[region]}" for region in child_regions),
            ),
            hints=tuple(hints),
            solution="\n\n".join(
                ["A region with no parent has $c = 1$.", *map(explain_count, child_regions)]
            ),
        )


def _generate_counting_mistakes(
    regions: RegionGraph, child_regions: Sequence[int]
) -> Iterator[NumericMistake]:
    rules: dict[str, tuple[Callable[[int, list[int]], int], str]] = {
        "counted-only-parents": (
            lambda region, counts: 1 - sum(counts[parent] for parent in regions.parents[region]),
            "You subtracted only the parents' numbers. A grandparent holds the region's nodes too, and has "
            "counted them already, so sum over every ancestor.",
        ),
        "used-d-for-d-minus-1": (
            lambda region, counts: -sum(counts[ancestor] for ancestor in regions.ancestors[region]),
            "You cancelled everything that the ancestors count, which leaves a count of 0. A node that is "
            "counted $d$ times needs $d - 1$ of them taken away, so that one remains.",
        ),
        "gave-every-ancestor-1": (
            lambda region, counts: 1 - len(regions.ancestors[region]),
            "You took away 1 for every ancestor. Take away each ancestor's own counting number, which may be "
            "negative.",
        ),
    }
    for name, (rule, feedback) in rules.items():
        counts = [1] * len(regions.regions)
        for region in child_regions:
            counts[region] = rule(region, counts)
        if counts != regions.counting_numbers:  # with two levels, parents are the only ancestors
            yield build_numeric_mistake(name, [counts[region] for region in child_regions], feedback)


class RegionValidityExercise(RegionExercise):
    """One overlap is left out of a region graph, and the student picks the nodes that are now miscounted."""

    type: Literal["valid-regions"] = "valid-regions"

    @property
    @override
    def has_random_target(self) -> bool:
        return True

    @override
    def list_targets(self, graph: FactorGraph, rng: Random) -> Sequence[tuple[str, ...]]:
        regions = self.build_region_graph(graph)
        return [
            (name,) for region, name in enumerate(generate_region_names(regions)) if regions.parents[region]
        ]

    @override
    def build_target_problem(self, model: Model, focus: tuple[str, ...]) -> Problem:
        graph, complete_regions = model.graph, self.build_region_graph(model.graph)
        regions = complete_regions.drop_regions([generate_region_names(complete_regions).index(focus[0])])
        shared_nodes = [
            node
            for node, containing_regions in regions.regions_by_node.items()
            if len(containing_regions) > 1
        ]

        def format_cells(region: int) -> list[str]:
            return [
                *map(format_symbol_names, regions.regions[region]),
                f"${format_signed_count(regions.counting_numbers[region])}$",
            ]

        return Problem(
            prompt="One overlap has been left out of these regions. Pick every variable and every factor "
            "that is not counted exactly once.\n\n"
            + _format_region_table(["Variables", "Factors", "$c$"], regions, format_cells),
            answer_key=SubsetKey(
                items=(
                    *(
                        SelectableItem(key=node, text=f"${format_symbol(node)}$", plain=node)
                        for node in graph.neighbors
                    ),
                    SelectableItem(key=NONE_OPTION_KEY, text="None of them"),
                ),
                accepted=(tuple(regions.find_miscounted_nodes()) or (NONE_OPTION_KEY,),),
                mistakes=tuple(_generate_selection_mistakes(regions, shared_nodes)),
            ),
            hints=(
                Hint("The idea", "For each node, add the counting numbers of the regions that hold it."),
                Hint(
                    "Where to look",
                    f"These lie in more than one region: {format_symbol_names(shared_nodes)}.",
                ),
            ),
            solution="\n\n".join(
                [
                    *(
                        f"For ${format_symbol(node)}$ the sum is ${format_node_count(regions, node)}$."
                        for node in shared_nodes
                    ),
                    "Every other node is in one large region. Miscounted: "
                    f"{format_symbol_names(regions.find_miscounted_nodes())}.",
                ]
            ),
            inputs=ProblemInputs(model),
        )


def _generate_selection_mistakes(
    regions: RegionGraph, shared_nodes: Sequence[str]
) -> Iterator[SelectionMistake]:
    miscounted = regions.find_miscounted_nodes()
    mistakes = {
        "picked-every-shared-node": (
            shared_nodes,
            "You picked every node that is in several regions. That is allowed, so long as those regions' "
            "counting numbers add up to 1.",
        ),
        "forgot-the-factors": (
            [node for node in miscounted if node in regions.graph.variables],
            "Those variables are miscounted. Now check the factors, which must be counted once as well.",
        ),
        "missed-an-undercount": (
            [node for node, count in miscounted.items() if count > 1],
            "You looked only for sums above 1. A sum of 0 or less is a miscount too.",
        ),
    }
    for name, (keys, feedback) in mistakes.items():
        if set(keys) != miscounted.keys():
            yield SelectionMistake(id=name, keys=tuple(keys) or (NONE_OPTION_KEY,), feedback=feedback)
