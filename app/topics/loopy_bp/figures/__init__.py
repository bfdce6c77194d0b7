"""The figures of the `loopy_bp` topic."""
