"""The exercises of the `isi` topic."""
