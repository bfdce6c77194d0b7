"""The figures of the `ldpc` topic."""
