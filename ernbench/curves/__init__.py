"""Curves on their way through an alignment: validated, prepared, and aligned."""
