"""Compiled loops. Import these modules with `lazy`, so that rendering a page does not import Numba."""
