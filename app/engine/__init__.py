"""Inference algorithms on factor graphs. This package imports only `common`."""
