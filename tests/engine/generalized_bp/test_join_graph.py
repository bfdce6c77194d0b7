import networkx as nx
import pytest

from factortutor.engine.generalized_bp.join_graph import build_join_graph
from factortutor.engine.spin_glass import spin_glass
from tests.engine.generalized_bp.test_inference import assert_exact
from tests.oracle import create_random_model


@pytest.mark.parametrize("max_entries", [1, 8, 32])
def test_regions_of_each_node_form_tree_and_clusters_respect_bound(max_entries):
    for graph in [spin_glass(6, 0), *(create_random_model(seed, loops=8, size=12) for seed in range(40))]:
        regions = build_join_graph(graph, max_entries)
        links = nx.Graph(regions.links)
        links.add_nodes_from(range(len(regions.regions)))
        assert not regions.find_miscounted_nodes()
        assert all(nx.is_tree(links.subgraph(indices)) for indices in regions.regions_by_node.values())
        assert all(regions.regions[child].nodes <= regions.regions[p].nodes for p, child in regions.links)
        bound = max(max_entries, 3, *(factor.table.size for factor in graph.factors.values()))
        for variables, factors in regions.regions:
            assert all(set(graph.factors[name].scope) <= set(variables) for name in factors)
            assert graph.count_entries(name for name in variables if name not in graph.evidence) <= bound


def test_join_graph_without_a_split_matches_enumeration():
    for graph in (create_random_model(seed, loops=4, size=7) for seed in range(60)):
        assert_exact(graph, build_join_graph(graph, 3**7), damping=0)
