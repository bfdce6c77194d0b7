"""The figures of the `em` topic."""
