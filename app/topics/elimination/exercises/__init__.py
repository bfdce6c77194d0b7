"""The exercises of the `elimination` topic."""
