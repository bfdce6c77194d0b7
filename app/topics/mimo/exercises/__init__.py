"""The exercises of the `mimo` topic."""
