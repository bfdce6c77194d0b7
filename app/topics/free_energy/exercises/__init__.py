"""The exercises of the `free_energy` topic."""
