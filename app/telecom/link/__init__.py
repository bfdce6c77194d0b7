"""Links from transmitter to receiver, and their Monte Carlo simulation."""
