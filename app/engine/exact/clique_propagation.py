"""Messages between the cliques of a junction tree, one at a time, for the stepper."""

from collections.abc import Sequence
from dataclasses import replace

import networkx as nx

from ..bp.derivation import (
    ONE,
    DecimalVector,
    Derivation,
    Operand,
    derive_sum_of_products,
    normalize_vector,
    sum_decimals,
)
from ..bp.propagation import BeliefPropagation
from ..bp.stepping import MessageMap
from ..graphs.discrete import DirectedEdge, FactorGraph
from .clique_tree import build_clique_tree
from .elimination import IndexedGraph
from .ordering import iter_eliminations

MAX_STEPPED_CLIQUE_ENTRIES = 4096


class CliquePropagation:
    """Sum-product on the junction tree of an elimination order, as a `MessagePassingAlgorithm`.

    The cliques are named C1, C2, …, and each factor is assigned to one. A message is the product of the
    sender's factors and other incoming messages, marginalized onto the separator.
    """

    def __init__(self, graph: FactorGraph, order: Sequence[str] = ()) -> None:
        self.graph = graph
        self._belief_propagation = BeliefPropagation(graph)
        indexed = IndexedGraph(graph)
        steps = iter_eliminations(indexed.sizes, indexed.scopes, indexed.get_indices(order))
        tree = build_clique_tree(steps, indexed.sizes, MAX_STEPPED_CLIQUE_ENTRIES)
        cliques = sorted(tree.cliques, key=lambda clique: tree.elimination_index[clique.scope[0]])
        names = {clique: f"C{number}" for number, clique in enumerate(cliques, 1)}
        self.scopes = {
            names[clique]: tuple(indexed.names[variable] for variable in sorted(clique.scope))
            for clique in cliques
        }
        self.tree: nx.Graph[str] = nx.Graph()
        self.tree.add_nodes_from(self.scopes)
        self.tree.add_edges_from((names[clique], names[clique.parent]) for clique in cliques if clique.parent)
        self.directed_edges = [*(DirectedEdge(a, b), DirectedEdge(b, a)) for a, b in self.tree.edges]
        self.clique_by_variable = {
            indexed.names[variable]: names[clique] for variable, clique in tree.clique_by_variable.items()
        }
        self.tables: dict[str, list[Operand]] = {clique: [] for clique in self.scopes}
        if not cliques:
            return
        for factor, scope in zip(graph.factors, indexed.scopes, strict=True):
            if scope:
                first_eliminated = min(scope, key=tree.elimination_index.__getitem__)
                owner = tree.clique_by_variable[first_eliminated]
            else:
                owner = cliques[0]
            self.tables[names[owner]].append(self._belief_propagation.build_table_operand(factor))

    def get_separator(self, edge: DirectedEdge) -> tuple[str, ...]:
        """Return the variables that the two cliques of `edge` share."""
        return tuple(name for name in self.scopes[edge.sender] if name in self.scopes[edge.recipient])

    def get_incoming_edges(self, clique: str) -> list[DirectedEdge]:
        """Return the edges directed into `clique`."""
        return [DirectedEdge(other, clique) for other in self.tree[clique]]

    def get_input_edges(self, edge: DirectedEdge) -> list[DirectedEdge]:
        """Return the edges whose messages the update of `edge` reads."""
        return [other for other in self.get_incoming_edges(edge.sender) if other.sender != edge.recipient]

    def count_operations(self, edge: DirectedEdge) -> int:
        """Count the multiplications in the update of `edge`."""
        operand_count = len(self.tables[edge.sender]) + len(self.get_input_edges(edge))
        return self.graph.count_entries(self.scopes[edge.sender]) * operand_count

    def build_message_operand(self, messages: MessageMap, edge: DirectedEdge) -> Operand:
        """Wrap the message on `edge`, or the unit message, as an operand."""
        scope = self.get_separator(edge)
        values = messages[edge] if edge in messages else (ONE,) * self.graph.count_entries(scope)
        return Operand("message", edge, scope, values)

    def _derive_marginal(
        self, result: Operand, clique: str, messages: MessageMap, input_edges: Sequence[DirectedEdge]
    ) -> Derivation:
        operands = (
            *self.tables[clique],
            *(self.build_message_operand(messages, edge) for edge in input_edges),
        )
        summed_variables = tuple(name for name in self.scopes[clique] if name not in result.scope)
        return derive_sum_of_products(result, operands, summed_variables, self.graph)

    def explain_message(self, messages: MessageMap, edge: DirectedEdge) -> Derivation:
        """Build the derivation of `compute_message`."""
        result = Operand("message", edge, self.get_separator(edge), ())
        return self._derive_marginal(result, edge.sender, messages, self.get_input_edges(edge))

    def compute_message(self, messages: MessageMap, edge: DirectedEdge) -> DecimalVector:
        """Compute the unnormalized message on `edge`."""
        return self.explain_message(messages, edge).unnormalized_values

    def explain_belief(self, messages: MessageMap, variable: str) -> Derivation:
        """Build the derivation of `compute_belief`."""
        result = Operand("belief", (variable,), (variable,), ())
        if clique := self.clique_by_variable.get(variable):
            derivation = self._derive_marginal(result, clique, messages, self.get_incoming_edges(clique))
        else:
            evidence = Operand(
                "evidence", (variable,), (variable,), self._belief_propagation.get_evidence_mask(variable)
            )
            derivation = derive_sum_of_products(result, (evidence,), (), self.graph)
        totals = derivation.unnormalized_values
        return replace(
            derivation,
            result=result._replace(values=normalize_vector(totals)),
            normalizer=sum_decimals(totals) or None,
        )

    def compute_belief(self, messages: MessageMap, variable: str) -> DecimalVector:
        """Compute the normalized belief of `variable`."""
        return self.explain_belief(messages, variable).result.values

    def has_all_messages(self, messages: MessageMap, variable: str) -> bool:
        """Return whether the clique of `variable` has received a message from every neighbor."""
        return variable not in self.clique_by_variable or all(
            edge in messages for edge in self.get_incoming_edges(self.clique_by_variable[variable])
        )
