"""The figures of the `amp` topic."""
