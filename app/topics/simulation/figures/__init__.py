"""The figures of the `simulation` topic."""
