"""The figures of the `turbo` topic."""
