"""Codes, modulation, channels and receivers. `link` composes them and runs Monte Carlo simulations."""
