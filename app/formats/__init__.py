"""Readers and writers of other programs' model and code files."""
