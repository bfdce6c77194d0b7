"""The clique tree that an elimination order induces."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...common.errors import TooLargeError


class CliqueSizeError(TooLargeError):
    """The clique tables exceed the limit on their number of entries."""

    default_code = "clique-too-large"

    def __init__(self, entry_count: int, limit: int) -> None:
        if entry_count < 1e300:
            message = (
                f"Exact inference needs tables of at least {entry_count:,} entries "
                f"({8 * entry_count / 2**30:.3g} GiB), "
                f"past the limit of {limit:,} ({8 * limit / 2**30:.3g} GiB)."
            )
        else:
            message = (
                f"Exact inference needs tables of more than 10^300 entries, past the limit of {limit:,}."
            )
        super().__init__(message)


@dataclass(slots=True, eq=False)
class Clique:
    """A clique. `scope` lists the variables eliminated in it, then its separator, in elimination order."""

    scope: list[int]
    entry_count: int
    parent: Clique | None
    eliminated_count: int = 1

    @property
    def separator(self) -> list[int]:
        """The variables shared with the parent."""
        return self.scope[self.eliminated_count :]


@dataclass(frozen=True)
class CliqueTree:
    """The cliques of a triangulated graph.

    Attributes:
        cliques: Each parent precedes its children.
        clique_by_variable: The clique in which each variable is eliminated.
        elimination_index: Each variable's index in the elimination order.
    """

    cliques: list[Clique]
    clique_by_variable: dict[int, Clique]
    elimination_index: dict[int, int]


def build_clique_tree(
    steps: Iterable[tuple[int, set[int]]], sizes: Sequence[int], limit: int, max_merged_entries: int = 0
) -> CliqueTree:
    """Build the tree of the maximal cliques of the triangulated graph.

    Args:
        steps: Each variable with its neighbors at elimination, as `iter_eliminations` yields them.
        sizes: The number of states of each variable.
        limit: The maximum total number of table entries.
        max_merged_entries: A clique is merged into its parent if the result has at most this many entries.
    """
    eliminated = []
    for variable, neighbors in steps:
        entry_count = sizes[variable] * math.prod([sizes[neighbor] for neighbor in neighbors])
        if entry_count > limit:
            raise CliqueSizeError(entry_count, limit)
        eliminated.append((variable, neighbors, entry_count))
    elimination_index = {variable: index for index, (variable, _, _) in enumerate(eliminated)}

    cliques = []
    clique_by_variable: dict[int, Clique] = {}
    for variable, neighbors, entry_count in reversed(eliminated):
        separator = sorted(neighbors, key=elimination_index.__getitem__)
        parent = clique_by_variable[separator[0]] if separator else None
        if parent and (
            len(parent.scope) == len(separator) or parent.entry_count * sizes[variable] <= max_merged_entries
        ):
            parent.scope.insert(0, variable)
            parent.eliminated_count += 1
            parent.entry_count *= sizes[variable]
            clique_by_variable[variable] = parent
        else:
            clique_by_variable[variable] = Clique([variable, *separator], entry_count, parent)
            cliques.append(clique_by_variable[variable])
    total_entries = sum(clique.entry_count for clique in cliques)
    if total_entries > limit:
        raise CliqueSizeError(total_entries, limit)
    return CliqueTree(cliques, clique_by_variable, elimination_index)
