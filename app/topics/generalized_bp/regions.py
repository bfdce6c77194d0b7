"""Region graphs built from authors' settings, and text for their counting numbers."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, get_args

from pydantic import Field

from ...common.errors import TooLargeError, error_path, require_known_name
from ...engine.graphs.discrete import FactorGraph
from ...engine.regions import RegionGraph, bethe_regions, cluster_variation, junction_regions, short_loops
from ...markup.notation import format_symbol
from ...markup.settings import Name

MAX_REGIONS = 40

RegionMethod = Literal["clusters", "bethe", "loops", "junction"]
RegionMembers = Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_REGIONS)]
LargeRegions = Annotated[tuple[RegionMembers, ...], Field(max_length=MAX_REGIONS)]


def collect_region_variables(graph: FactorGraph, nodes: Iterable[str]) -> tuple[str, ...]:
    """Return the variables in `nodes` and in the scopes of its factors, in the graph's order."""
    members = {require_known_name(node, graph.neighbors, "node") for node in nodes}
    members.update(*(graph.neighbors[name] for name in members if name in graph.factors))
    return tuple(name for name in graph.variables if name in members)


def build_region_graph(graph: FactorGraph, method: str, large: Iterable[Iterable[str]] = ()) -> RegionGraph:
    """Build the region graph of `method`. Only "clusters" uses the regions in `large`."""
    if require_known_name(method, get_args(RegionMethod), "choice of regions called") == "clusters":
        with error_path("large"):
            return cluster_variation(graph, [collect_region_variables(graph, nodes) for nodes in large])
    if method == "loops":
        return short_loops(graph)
    return bethe_regions(graph) if method == "bethe" else junction_regions(graph)


def require_region_limit(regions: RegionGraph) -> RegionGraph:
    """Return `regions`, or raise `TooLargeError` if it has more than `MAX_REGIONS`."""
    if len(regions.regions) > MAX_REGIONS:
        raise TooLargeError(
            f"That makes {len(regions.regions)} regions, and at most {MAX_REGIONS} can be shown. "
            "Choose other regions, or a smaller model.",
            code="too-many-regions",
        )
    return regions


def format_signed_count(count: int) -> str:
    """Format a counting number with an explicit sign, unless it is zero."""
    return f"{count:+}" if count else "0"


def format_count_sum(counts: Sequence[int]) -> str:
    """Format a sum of counting numbers in LaTeX."""
    return " + ".join(map(str, counts)).replace("+ -", "- ")


def format_node_count(regions: RegionGraph, node: str) -> str:
    """Format the sum of the counting numbers of the regions that contain `node`, in LaTeX."""
    counts = [regions.counting_numbers[region] for region in regions.regions_by_node[node]]
    return f"{format_count_sum(counts)} = {sum(counts)}" if len(counts) > 1 else str(sum(counts))


def format_symbol_names(names: Iterable[str]) -> str:
    """Format `names`, which may be empty, as comma-separated Markdown."""
    return ", ".join(f"${format_symbol(name)}$" for name in names) or "none"
