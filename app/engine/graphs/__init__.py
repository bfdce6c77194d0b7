"""Factor graphs as immutable values, and their topology."""
