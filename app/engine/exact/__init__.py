"""Exact inference by variable elimination and junction trees."""
