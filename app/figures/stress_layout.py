"""Layout of a connected graph with cycles, in which Euclidean distances approximate graph distances.

See Gansner, Koren and North, "Graph Drawing by Stress Majorization" (2004), and, for the initial
positions of a large graph, Brandes and Pich, "Eigensolver Methods for Progressive Multidimensional
Scaling of Large Data" (2006). Points are complex numbers `z`, in units of one edge length.
"""

import math

import networkx as nx
import numpy as np
from numpy.typing import NDArray

ComplexPoints = NDArray[np.complex128]
DistanceArray = NDArray[np.float64]

MIN_NODE_DISTANCE = 0.72
MAX_ALL_PAIRS_NODES = 200
PIVOT_COUNT = 40
LATTICE_RESOLUTION = 4  # lattice steps between two nodes at the minimum distance


def compute_stress_layout(graph: nx.Graph[str]) -> dict[str, complex]:
    """Lay out a connected graph by stress majorization, aligned with the page and without overlaps."""
    indexed_graph: nx.Graph[int] = nx.convert_node_labels_to_integers(graph)  # type: ignore[arg-type]
    edges = np.array(indexed_graph.edges)
    if len(graph) <= MAX_ALL_PAIRS_NODES:
        z = _align_with_axes(_minimize_all_pairs_stress(indexed_graph), edges)
    else:
        z = _remove_node_overlaps(1.4 * _align_with_axes(_minimize_pivot_stress(indexed_graph, edges), edges))
    return dict(zip(graph, z.tolist(), strict=True))


def _compute_graph_distances(graph: nx.Graph[int], source: int) -> DistanceArray:
    lengths = nx.single_source_shortest_path_length(graph, source)
    return np.array([lengths[node] for node in graph], dtype=float)


def _normalize_vectors(vectors: ComplexPoints) -> ComplexPoints:
    return vectors / (np.abs(vectors) + 1e-9)


def _generate_position_jitter(node_count: int) -> DistanceArray:
    """Return reproducible offsets of shape (node_count, 2), which separate coincident nodes."""
    return np.random.default_rng(0).normal(0, 0.05, (node_count, 2))


def _minimize_all_pairs_stress(graph: nx.Graph[int]) -> ComplexPoints:
    """Minimize the stress over all pairs of nodes, starting from classical multidimensional scaling."""
    node_count = len(graph)
    distances = np.array([_compute_graph_distances(graph, node) for node in graph])
    weights = np.divide(1, distances**2, out=np.zeros_like(distances), where=distances > 0)

    centering = np.eye(node_count) - 1 / node_count
    eigenvalues, eigenvectors = np.linalg.eigh(-centering @ distances**2 @ centering / 2)
    coordinates = eigenvectors[:, -2:] * np.sqrt(np.abs(eigenvalues[-2:])) + _generate_position_jitter(
        node_count
    )
    z: ComplexPoints = np.dot(coordinates, [1j, 1])

    inverse_laplacian = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True)
    for _ in range(200 if node_count < 100 else 60):
        z = inverse_laplacian @ (weights * distances * _normalize_vectors(z[:, None] - z)).sum(axis=1)
    for _ in range(50):  # separate overlapping nodes
        offsets = z[:, None] - z
        overlaps = np.maximum(0, MIN_NODE_DISTANCE + 0.1 - np.abs(offsets))
        z += (overlaps * _normalize_vectors(offsets)).sum(axis=1) / 2
    return z


def _choose_pivot_nodes(graph: nx.Graph[int]) -> tuple[list[int], DistanceArray]:
    """Return pivots chosen by farthest-point sampling, and distances of shape (nodes, pivots)."""
    pivots, columns = [0], [_compute_graph_distances(graph, 0)]
    while len(pivots) < PIVOT_COUNT:
        pivots.append(int(np.min(columns, axis=0).argmax()))
        columns.append(_compute_graph_distances(graph, pivots[-1]))
    return pivots, np.transpose(columns)


def _minimize_pivot_stress(graph: nx.Graph[int], edges: NDArray[np.intp]) -> ComplexPoints:
    """Minimize a sparse stress, with terms only for each node's neighbors and for the pivots."""
    node_count = len(graph)
    pivots, distances = _choose_pivot_nodes(graph)

    centered = distances**2 - (distances**2).mean(axis=0)
    U, singular_values, _ = np.linalg.svd(
        centered - centered.mean(axis=1, keepdims=True), full_matrices=False
    )
    z: ComplexPoints = np.dot(U[:, :2] * np.sqrt(singular_values[:2]), [1, 1j])
    z = z * distances.sum() / np.abs(z[:, None] - z[pivots]).sum() + _generate_position_jitter(node_count) @ [
        1,
        1j,
    ]

    nodes_per_pivot = node_count / PIVOT_COUNT
    weights = np.divide(
        nodes_per_pivot, distances**2 + nodes_per_pivot, out=np.zeros_like(distances), where=distances > 0
    )
    nodes, neighbors = np.vstack([edges, edges[:, ::-1]]).T
    total_weights = weights.sum(axis=1) + np.bincount(nodes)
    for _ in range(60):
        targets = z[pivots] + distances * _normalize_vectors(z[:, None] - z[pivots])
        weighted_sums = (weights * targets).sum(axis=1)
        np.add.at(weighted_sums, nodes, z[neighbors] + _normalize_vectors(z[nodes] - z[neighbors]))
        z = weighted_sums / total_weights
    return np.asarray(z - z.mean())


def _align_with_axes(z: ComplexPoints, edges: NDArray[np.intp]) -> ComplexPoints:
    """Rotate the long axis, or the edges of a grid, to horizontal, and reflect node 0 to the top left."""
    grid_alignment = np.mean(_normalize_vectors(z[edges[:, 0]] - z[edges[:, 1]]) ** 4)
    elongation = np.sum(z**2)
    aligns_long_axis = abs(elongation) > 0.3 * np.sum(np.abs(z) ** 2) or abs(grid_alignment) < 0.5
    angle = np.angle(elongation) / 2 if aligns_long_axis else np.angle(grid_alignment) / 4
    z = z * np.exp(-1j * angle)
    if np.ptp(z.imag) > np.ptp(z.real) + 0.01:
        z *= 1j
    x_sign = -1 if z[0].real > 0 else 1
    y_sign = -1 if z[0].imag > 0.01 else 1
    return np.asarray(z.real * x_sign + 1j * z.imag * y_sign)


def _remove_node_overlaps(z: ComplexPoints) -> ComplexPoints:
    """Move each node, from the center outward, to the nearest free point of a fine lattice."""
    spacing = (MIN_NODE_DISTANCE + 0.2) / LATTICE_RESOLUTION
    margin = 2 * LATTICE_RESOLUTION * (2 + math.isqrt(len(z)))
    coordinates = np.transpose([z.real - z.real.min(), z.imag - z.imag.min()])
    cells = np.rint(coordinates / spacing).astype(int) + margin
    is_free = np.ones(cells.max(axis=0) + margin, bool)
    node_span = slice(-LATTICE_RESOLUTION, LATTICE_RESOLUTION + 1)
    is_outside_node = np.hypot(*np.mgrid[node_span, node_span]) >= LATTICE_RESOLUTION

    def get_window(cell: NDArray[np.intp], radius: int) -> NDArray[np.bool_]:
        return is_free[cell[0] - radius : cell[0] + radius + 1, cell[1] - radius : cell[1] + radius + 1]

    search_radii = range(LATTICE_RESOLUTION, margin, LATTICE_RESOLUTION)
    for node in np.abs(z).argsort(kind="stable"):
        radius = next(radius for radius in search_radii if get_window(cells[node], radius).any())
        offsets = np.argwhere(get_window(cells[node], radius)) - radius
        cells[node] += offsets[(offsets**2).sum(axis=1).argmin()]
        get_window(cells[node], LATTICE_RESOLUTION)[:] &= is_outside_node
    return np.asarray(spacing * (cells - cells.mean(axis=0)) @ [1, 1j])
