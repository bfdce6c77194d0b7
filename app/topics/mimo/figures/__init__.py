"""The figures of the `mimo` topic."""
