"""The exercises of the `kalman` topic."""
