"""The figures of the `free_energy` topic."""
