"""The figures of the `kalman` topic."""
