"""Belief propagation with the flooding schedule on large graphs, in NumPy and Numba."""
