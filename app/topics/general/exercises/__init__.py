"""The exercises of the `general` topic."""
