"""The exercises of the `amp` topic."""
