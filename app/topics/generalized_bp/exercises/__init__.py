"""The exercises of the `generalized_bp` topic."""
