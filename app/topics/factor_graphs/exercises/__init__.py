"""The exercises of the `factor_graphs` topic."""
