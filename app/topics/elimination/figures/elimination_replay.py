"""The panels that show each step of a variable elimination, and compare its cost with other orders."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from ....engine.bp.derivation import (
    Derivation,
    Operand,
    derive_sum_of_products,
    normalize_vector,
    sum_decimals,
)
from ....engine.exact.clique_propagation import MAX_STEPPED_CLIQUE_ENTRIES
from ....engine.exact.elimination import EliminationStep, best_order, derive_elimination_steps, plan
from ....engine.exact.ordering import EliminationHeuristic
from ....engine.graphs.discrete import FactorGraph
from ....exercises.answer_keys.selections import format_list
from ....exercises.derivation_latex import MAX_DISPLAYED_ENTRIES, format_function_call, format_name
from ....exercises.graph_exercise import get_table_operands
from ....figures.base import Scene, SceneFrame
from ....figures.graph_panel import OverlayPanel
from ....figures.junction_tree import build_fill_in_graph_panel, format_symbol_list
from ....figures.panels import (
    Button,
    DerivationPanel,
    EquationPanel,
    EquationTerm,
    FactorTablePanel,
    NotePanel,
    Panel,
    TablePanel,
    TableRow,
)
from ....markup.notation import format_number, format_symbol, format_vector
from ....models.model import Model

MAX_OPTIMAL_ORDER_VARIABLES = 11  # the search takes about 30 ms at this size, and doubles with each variable
MAX_LISTED_FILL_EDGES = 6
MAX_LISTED_VARIABLES = 12
REFERENCE_HEURISTICS: tuple[EliminationHeuristic, ...] = ("min-fill", "min-degree", "min-weight")


@lru_cache(maxsize=64)
def plan_reference_orders(graph: FactorGraph, query: tuple[str, ...]) -> dict[str, list[EliminationStep]]:
    """Plan the heuristic orders and, for a small graph, the optimal one, keyed by their labels."""
    plans = {
        heuristic.capitalize(): plan(graph, query, heuristic=heuristic) for heuristic in REFERENCE_HEURISTICS
    }
    if len(graph.variables) - len(query) <= MAX_OPTIMAL_ORDER_VARIABLES:
        plans["The best"] = plan(graph, query, best_order(graph, query))
    return plans


class EliminationReplay:
    """The frames of one elimination order. Frame k shows the result of the first k eliminations."""

    def __init__(self, model: Model, query: Sequence[str], steps: list[EliminationStep]) -> None:
        self.model = model
        self.graph = model.graph
        self.query = tuple(query)
        self.steps = steps
        self.shows_values = sum(step.entry_count for step in steps) <= MAX_STEPPED_CLIQUE_ENTRIES
        # An expensive order still shows its formula, which needs only one state for each variable.
        derivation_graph = self.graph if self.shows_values else self.graph.build_structure_graph()
        self.eliminations = list(derive_elimination_steps(derivation_graph, steps))

    def build_scene(self) -> Scene:
        """Build the scene, in which a click on an unobserved variable eliminates it."""
        graph_panel = build_fill_in_graph_panel(self.model, self.steps)
        nodes = [
            node._replace(action=("eliminate", node.name), action_label="Eliminate")
            if node.observed is None
            else node
            for node in graph_panel.nodes
        ]
        return Scene(
            main_panels=[replace(graph_panel, nodes=nodes)],
            step_count=len(self.steps),
            build_frame=self._build_frame,
            extra_controls=[
                Button(f"Use {label.lower()}", ("use", label))
                for label in plan_reference_orders(self.graph, self.query)
            ],
            help="Click a variable to eliminate it next. Back undoes it. A dashed edge is fill-in.",
        )

    def _build_frame(self, cursor: int) -> SceneFrame:
        panels: list[Panel] = [self._build_overlay(cursor)]
        if cursor:
            panels += self._build_step_equations(cursor)
            panels += self._build_derivation_panels(self.eliminations[cursor - 1].derivation)
        else:
            terms = self._build_pending_terms(0, get_table_operands(self.graph))
            panels.append(EquationPanel([self._build_query_term(), *terms]))
        if cursor >= len(self.steps):
            panels += [*self._build_result_panels(), self._build_comparison_table()]
        elif cursor:
            panels.append(_build_cost_note(self.steps[:cursor]))
        return SceneFrame(self._format_figure_status(cursor), panels)

    def _format_figure_status(self, cursor: int) -> str:
        position = f"Step {cursor} of {len(self.steps)}"
        if not cursor:
            return f"{position}: click a variable to sum it out, or press Step" if self.steps else position
        step = self.steps[cursor - 1]
        return (
            f"{position}: sum out ${format_symbol(step.variable)}$ over {step.entry_count:,} entries. "
            f"Fill-in: {_format_fill_edges(step)}"
        )

    def _build_overlay(self, cursor: int) -> OverlayPanel:
        styles: dict[str, str] = {}
        edges = []
        if cursor:
            *earlier_steps, current = self.steps[:cursor]
            styles = {step.variable: "faded" for step in earlier_steps}
            styles |= dict.fromkeys(current.neighbors, "near") | {current.variable: "focus"}
            edges = [(current.variable, neighbor) for neighbor in current.neighbors]
        return OverlayPanel(
            styles | dict.fromkeys(self.query, "root"),
            edges=edges,
            hidden=[*step.fill_edges for step in self.steps[cursor:]],
        )

    def _build_query_term(self) -> EquationTerm:
        return EquationTerm(rf"p({format_symbol_list(self.query)}) \propto" if self.query else "Z =")

    def _build_pending_terms(self, cursor: int, factors: Sequence[Operand]) -> list[EquationTerm]:
        """Build the sum over the variables that remain at `cursor`, followed by `factors`."""
        pending = {step.variable for step in self.steps[cursor:]}
        terms = [EquationTerm(format_function_call(factor)) for factor in factors]
        if pending:
            variables = [name for name in self.graph.variables if name in pending]
            terms.insert(0, EquationTerm(rf"\sum_{{{format_symbol_list(variables)}}}"))
        return terms

    def _build_step_equations(self, cursor: int) -> list[EquationPanel]:
        """Build the formula with this step's sum moved inward, and then with the new factor in its place."""
        elimination = self.eliminations[cursor - 1]
        derivation = elimination.derivation
        (variable,) = derivation.summed_variables
        outer_terms = self._build_pending_terms(cursor, elimination.remaining_factors)
        inner_terms = [
            EquationTerm(rf"\sum_{{{format_symbol(variable)}}}", variable, highlighted=True, animated=True),
            *(EquationTerm(format_function_call(factor), highlighted=True) for factor in derivation.operands),
        ]
        new_factor_term = EquationTerm(format_function_call(derivation.result), highlighted=True)
        return [
            EquationPanel([self._build_query_term(), *outer_terms, *inner_terms]),
            EquationPanel([EquationTerm("="), *outer_terms, new_factor_term]),
        ]

    def _build_derivation_panels(self, derivation: Derivation) -> list[Panel]:
        if not self.shows_values:
            text = (
                f"This order's tables pass {MAX_STEPPED_CLIQUE_ENTRIES:,} entries in all, "
                "so their numbers are not shown."
            )
            return [NotePanel([text])]
        panel = DerivationPanel.from_derivation(derivation, "The new factor")
        if derivation.result.scope:
            return [panel, FactorTablePanel(derivation.result, self.graph.variables)]
        # A scalar has no assignment to label its entry with, so its name is the label.
        return [replace(panel, entries=[panel.entries[0]._replace(label=format_name(derivation.result))])]

    def _get_final_factors(self) -> tuple[Operand, ...]:
        if not self.eliminations:
            return get_table_operands(self.graph)
        last = self.eliminations[-1]
        return (*last.remaining_factors, last.derivation.result)

    def _build_result_panels(self) -> list[Panel]:
        if not self.shows_values or self.graph.count_entries(self.query) > MAX_DISPLAYED_ENTRIES:
            return []
        marginal = Operand("marginal", ("p",), self.query, ())
        weights = derive_sum_of_products(
            marginal, self._get_final_factors(), (), self.graph
        ).unnormalized_values
        z = sum_decimals(weights)
        if not z:
            return [NotePanel(["The evidence has probability zero."], "warning")]
        marginal = marginal._replace(values=normalize_vector(weights))

        text = f"$Z = {format_number(z)}$. Every order gives this same answer."
        if self.query:
            value = f" = {format_vector(marginal.values)}" if len(self.query) == 1 else ""
            text = (
                "Multiply what is left and normalize to get "
                f"${format_function_call(marginal)}{value}$, with {text}"
            )
        panels: list[Panel] = [NotePanel([text], "good", "Done.")]
        if len(self.query) > 1:
            panels.append(FactorTablePanel(marginal, self.graph.variables))
        return panels

    def _build_comparison_table(self) -> TablePanel:
        rows = [TableRow(["This one", *_format_cost_cells(self.steps)], highlighted=True)]
        rows += [
            TableRow([label, *_format_cost_cells(steps)])
            for label, steps in plan_reference_orders(self.graph, self.query).items()
        ]
        header = ["Order", "Variables", "Fill-in", "Largest", "Total"]
        return TablePanel("Edges added, and table entries summed", header, rows)


def _format_fill_edges(step: EliminationStep) -> str:
    if not step.fill_edges:
        return "none"
    listed_edges = step.fill_edges[:MAX_LISTED_FILL_EDGES]
    text = format_list(rf"${format_symbol(a)}\text{{–}}{format_symbol(b)}$" for a, b in listed_edges)
    return f"{text}, …" if len(step.fill_edges) > MAX_LISTED_FILL_EDGES else text


def _build_cost_note(steps: Sequence[EliminationStep]) -> NotePanel:
    entry_counts = [step.entry_count for step in steps]
    cost = f"{sum(entry_counts):,}"
    if len(entry_counts) > 1:
        cost = " + ".join(f"{count:,}" for count in entry_counts) + f" = {cost}"
    return NotePanel([f"Cost so far: {cost} entries."])


def _format_cost_cells(steps: Sequence[EliminationStep]) -> list[str]:
    """Format the order, its fill-in edge count, its largest table and its total entry count."""
    order = format_symbol_list([step.variable for step in steps[:MAX_LISTED_VARIABLES]])
    if len(steps) > MAX_LISTED_VARIABLES:
        order += ",…"
    entry_counts = [step.entry_count for step in steps]
    return [
        f"${order}$" if steps else "",
        str(sum(len(step.fill_edges) for step in steps)),
        f"{max(entry_counts, default=0):,}",
        f"{sum(entry_counts):,}",
    ]
