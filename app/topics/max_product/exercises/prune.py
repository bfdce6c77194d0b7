"""The exercise on pruning variables' domains with one constraint."""

import json
from collections.abc import Iterator
from random import Random
from typing import Literal, override

import numpy as np
from pydantic import Field

from ....common.errors import InputError, TooLargeError, error_path, require_known_name
from ....engine.bp.consistency import (
    Domains,
    build_pairwise_relaxation,
    find_supports,
    get_initial_domains,
    iter_domain_revisions,
    revise_domains,
)
from ....engine.bp.propagation import BeliefPropagation
from ....engine.graphs.discrete import FactorGraph
from ....exercises.answer_keys.base import GraphHighlights
from ....exercises.answer_keys.candidates import CandidatesKey
from ....exercises.answer_keys.selections import SelectableItem, SelectionMistake, format_list
from ....exercises.base import Exercise, Hint, Problem, ProblemInputs, ProblemParameters
from ....exercises.context import EvaluationContext
from ....exercises.derivation_latex import format_assignment
from ....markup import notation
from ....markup.notation import format_symbol
from ....markup.settings import Name
from ..traceback_text import format_tuple

MAX_CONSTRAINT_ENTRIES = 256
MAX_VARIABLES = 8
MAX_DRAWS = 200


class PruneExercise(Exercise):
    """The student applies one constraint to its variables' candidates, and ticks those that survive."""

    type: Literal["prune"] = "prune"
    model: Name
    """The model, from `models`."""
    factor: Name
    """The constraint: a factor of zeros and ones, on two variables or more."""
    candidates: dict[Name, list[Name]] | None = Field(None, max_length=MAX_VARIABLES)
    """The states that variables start with; one left out has them all. By default, drawn for each learner."""

    @property
    @override
    def is_randomized(self) -> bool:
        return super().is_randomized or self.candidates is None

    @override
    def iter_model_names(self) -> Iterator[str]:
        yield from super().iter_model_names()
        yield self.model

    def _require_constraint_graph(self, context: EvaluationContext) -> FactorGraph:
        graph = context.get_model(self.model, "model").graph
        table = graph.factors[require_known_name(self.factor, graph.factors, "factor", "factor")].table
        if table.size > MAX_CONSTRAINT_ENTRIES or table.ndim > MAX_VARIABLES:
            raise TooLargeError(
                f"A constraint to prune by hand is limited to {MAX_CONSTRAINT_ENTRIES} entries and "
                f"{MAX_VARIABLES} variables. Use a smaller one.",
                code="constraint-too-large",
                key_path=("factor",),
            )
        if table.ndim < 2 or set(table.flat) != {0, 1}:
            raise InputError(
                f"'{self.factor}' is not a constraint to prune with. "
                "Name a factor on two variables or more, with both zeros and ones and nothing else.",
                code="not-a-constraint",
                key_path=("factor",),
            )
        return graph

    def _build_initial_domains(self, graph: FactorGraph) -> Domains:
        """Return the domains that the evidence and `candidates` allow."""
        initial_domains = get_initial_domains(graph)
        domains = {name: initial_domains[name] for name in graph.neighbors[self.factor]}
        for name, states in (self.candidates or {}).items():
            with error_path("candidates", name):
                require_known_name(name, domains, f"variable of '{self.factor}' called")
                allowed_states = {
                    graph.variables[name][graph.get_state_index(name, state)] for state in states
                }
                domains[name] = tuple(state for state in domains[name] if state in allowed_states)
        if not find_supports(graph, self.factor, domains):
            raise InputError(
                "No candidate survives, so there is nothing to tick. Allow more states.",
                code="unsatisfiable-constraint",
                key_path=("candidates" if self.candidates else "model",),
            )
        return domains

    @override
    def draw_parameters(self, context: EvaluationContext, rng: Random) -> ProblemParameters:
        parameters = super().draw_parameters(context, rng)
        graph = self._require_constraint_graph(self.build_context(context, parameters))
        domains = self._build_initial_domains(graph)
        if self.candidates is None:
            domains = _sample_prunable_domains(graph, self.factor, domains, rng)
        # The stored focus has one JSON list of candidates for each variable.
        return ProblemParameters(values=parameters.values, focus=tuple(map(json.dumps, domains.values())))

    @override
    def build_problem(self, context: EvaluationContext, parameters: ProblemParameters) -> Problem:
        graph, factor = self._require_constraint_graph(context), self.factor
        names = graph.neighbors[factor]
        domains = {name: tuple(json.loads(text)) for name, text in zip(names, parameters.focus, strict=True)}
        supports = find_supports(graph, factor, domains)
        surviving = _list_item_keys(revise_domains(graph, factor, domains))
        items = {
            name: {state: _build_selectable_state(name, state) for state in states}
            for name, states in domains.items()
        }
        all_items = tuple(item for row in items.values() for item in row.values())
        if _is_all_different(graph, factor):
            description = "makes its variables all different"
            rule = "Look for $k$ variables with only $k$ states between them. They use those states up."
            operands = []
        else:
            description = "allows the entries that are 1"
            rule = "Cross out each 1 that needs a state which is not a candidate. Keep what the rest use."
            operands = [BeliefPropagation(graph).build_table_operand(factor)]
        scope_latex = format_tuple([*map(format_symbol, names)])
        supports_text = format_list(
            f"${format_tuple([*map(notation.format_state, row)])}$" for row in supports
        )
        explanation = (
            f"From these candidates, the constraint allows only ${scope_latex} = {{}}${supports_text}."
        )
        pruned_items = [item.text for item in all_items if item.key not in surviving]
        conclusion = "Every candidate is used."
        if pruned_items:
            conclusion = f"That rules out {format_list(pruned_items)}, and the rest survive."
        return Problem(
            prompt=(
                f"The constraint ${format_symbol(factor)}$ {description}. "
                "Each variable's candidates are listed below. "
                "Tick every candidate that survives this constraint."
            ),
            answer_key=CandidatesKey(
                items=all_items,
                rows=items,
                accepted=(surviving,),
                mistakes=tuple(
                    mistake
                    for mistake in _generate_mistakes(graph, factor, domains)
                    if mistake.keys and mistake.keys != surviving
                ),
            ),
            hints=(
                Hint(
                    "The idea",
                    "A candidate survives if the other variables can all be given candidates of their own, "
                    "at the same time, so that the constraint holds.",
                ),
                Hint("The rule", rule),
                Hint("With the numbers in", explanation),
            ),
            solution=f"{explanation} {conclusion}",
            inputs=ProblemInputs(
                context.get_model(self.model),
                tuple(operands),
                target_highlights=GraphHighlights(nodes=(factor,)),
            ),
        )


def _build_selectable_state(name: str, state: str) -> SelectableItem:
    return SelectableItem(
        key=f"{name} = {state}", text=f"${format_assignment({name: state})}$", plain=f"{name} = {state}"
    )


def _list_item_keys(domains: Domains) -> tuple[str, ...]:
    return tuple(
        _build_selectable_state(name, state).key for name, states in domains.items() for state in states
    )


def _is_all_different(graph: FactorGraph, factor: str) -> bool:
    states = [graph.variables[name] for name in graph.neighbors[factor]]
    return all(
        bool(value) == (len({domain[k] for domain, k in zip(states, index, strict=True)}) == len(states))
        for index, value in np.ndenumerate(graph.factors[factor].table)
    )


def _enforce_arc_consistency(graph: FactorGraph, domains: Domains) -> Domains:
    pruned = domains
    for revision in iter_domain_revisions(graph, domains):
        pruned = revision.domains
    return pruned


def _sample_prunable_domains(
    graph: FactorGraph, factor: str, initial_domains: Domains, rng: Random
) -> Domains:
    """Draw domains that the constraint prunes, preferring those that pairwise pruning gets wrong."""
    pairwise_graph = build_pairwise_relaxation(graph, factor)
    best_domains = initial_domains
    for _ in range(MAX_DRAWS):
        kept = {
            name: rng.sample(states, rng.randint(1, len(states))) for name, states in initial_domains.items()
        }
        domains = {
            name: tuple(state for state in initial_domains[name] if state in kept[name])
            for name in initial_domains
        }
        surviving = revise_domains(graph, factor, domains)
        if all(surviving.values()) and surviving != domains:
            best_domains = domains
            if len(initial_domains) == 2 or _enforce_arc_consistency(pairwise_graph, domains) != surviving:
                break
    return best_domains


def _generate_mistakes(graph: FactorGraph, factor: str, domains: Domains) -> Iterator[SelectionMistake]:
    pairwise_graph = build_pairwise_relaxation(graph, factor)
    surviving = _list_item_keys(revise_domains(graph, factor, domains))
    surviving_by_pair = [
        set(_list_item_keys(revise_domains(pairwise_graph, pair, domains))) for pair in pairwise_graph.factors
    ]
    single_pass_keys = tuple(
        key for key in _list_item_keys(domains) if all(key in kept for kept in surviving_by_pair)
    )
    for keys in dict.fromkeys(
        [single_pass_keys, _list_item_keys(_enforce_arc_consistency(pairwise_graph, domains))]
    ):
        yield SelectionMistake(
            id="checked-pairs-only",
            keys=keys,
            feedback=(
                "You kept what passes when the variables are checked two at a time. "
                "A candidate can suit each of the others separately, "
                "and still leave no way to fill in all of them at once."
            ),
        )
    yield SelectionMistake(
        id="ticked-the-losers",
        keys=tuple(key for key in _list_item_keys(domains) if key not in surviving),
        feedback="Those are the candidates that are struck out. Tick the ones that survive.",
    )
    for row in find_supports(graph, factor, domains):
        yield SelectionMistake(
            id="kept-one-solution",
            keys=_list_item_keys({name: (state,) for name, state in zip(domains, row, strict=True)}),
            feedback="That is one way to satisfy the constraint. A candidate survives if *any* way uses it.",
        )
