"""The exercises of the `em` topic."""
