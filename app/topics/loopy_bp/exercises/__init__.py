"""The exercises of the `loopy_bp` topic."""
