"""The figures of the `gaussian` topic."""
