"""The exercises of the `density_evolution` topic."""
