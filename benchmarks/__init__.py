"""Measurements, each beside its peer in the same run. Run one with `python -m benchmarks.NAME`."""
