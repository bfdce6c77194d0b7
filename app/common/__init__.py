"""Errors, validation, caching and other utilities that every layer may use."""
