"""Exact and entropic transport solvers, with their scaling and convergence checks."""
