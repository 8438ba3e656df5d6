"""Curves to benchmark on: the archives and simulations."""
