"""The figures of the `factor_graphs` topic."""
