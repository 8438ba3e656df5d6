"""Diffeomorphic Temporal Alignment Nets."""
