"""The figures of the `trellis` topic."""
