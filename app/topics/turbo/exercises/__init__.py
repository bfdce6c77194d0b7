"""The exercises of the `turbo` topic."""
