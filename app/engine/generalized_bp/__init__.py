"""Generalized belief propagation on region graphs."""
