"""The exercises of the `ldpc` topic."""
