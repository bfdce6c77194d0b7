"""The answer key for an undirected graph on given variables, with a checkbox for each pair."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import ClassVar, Literal, override

from ...markup.notation import format_symbol
from .selections import SelectableItem, SubsetKey


def build_pair_keys(variables: Sequence[str], pairs: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Return the sorted item keys of unordered `pairs`. A key, such as "0-2", indexes `variables`."""
    index_pairs = {tuple(sorted(map(variables.index, pair))) for pair in pairs}
    return tuple(f"{first}-{second}" for first, second in sorted(index_pairs))


def format_pair(pair: Sequence[str]) -> str:
    """Format an undirected edge as Markdown."""
    return "–".join(f"${format_symbol(variable)}$" for variable in pair)


def build_pair_items(variables: Sequence[str]) -> tuple[SelectableItem, ...]:
    """Return an item for each pair of `variables`, in the order of `itertools.combinations`."""
    return tuple(
        SelectableItem(
            key=build_pair_keys(variables, [pair])[0],
            text=format_pair(pair),
            plain=f"Join {pair[0]} and {pair[1]}",
        )
        for pair in combinations(variables, 2)
    )


class PairsKey(SubsetKey):
    """A subset whose `items` are `build_pair_items(variables)`."""

    template_name: ClassVar[str] = "pairs"

    kind: Literal["pairs"] = "pairs"  # type: ignore[assignment]
    variables: tuple[str, ...]

    @property
    def item_rows(self) -> list[tuple[str, list[SelectableItem]]]:
        """The lower triangle of the adjacency matrix: each variable, and its pairs with earlier ones."""
        rows: dict[str, list[SelectableItem]] = {variable: [] for variable in self.variables[1:]}
        for (_, later_variable), item in zip(combinations(self.variables, 2), self.items, strict=True):
            rows[later_variable].append(item)
        return list(rows.items())

    @override
    def compute_quality_penalty(self) -> int:
        # Two mistakes that select the same pairs are indistinguishable.
        distinct_mistakes = {(mistake.id, mistake.keys) for mistake in self.mistakes}
        distinct_answers = {mistake.keys for mistake in self.mistakes}
        return len(distinct_mistakes) - len(distinct_answers)
