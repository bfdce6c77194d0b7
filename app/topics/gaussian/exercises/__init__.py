"""The exercises of the `gaussian` topic."""
