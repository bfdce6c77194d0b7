"""The figures of the `elimination` topic."""
