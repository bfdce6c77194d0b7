"""The figures of the `generalized_bp` topic."""
