"""What can be learnt from aligned curves: distances and classes."""
