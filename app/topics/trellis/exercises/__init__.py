"""The exercises of the `trellis` topic."""
