"""What can be learnt from curves and their alignments: scores, distances, tests and classes."""
