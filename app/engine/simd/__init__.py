"""A vector type that lets Numba compile a scalar update rule for many inputs at once."""
