"""Statistics of aligned curves, as functions of arrays."""
