"""The figures of the `density_evolution` topic."""
