"""Belief propagation on tables, one message at a time."""
