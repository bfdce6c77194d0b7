"""Gaussian messages, linear-Gaussian factor graphs and the Kalman recursions."""
