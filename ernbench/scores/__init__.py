"""How well curves are aligned: scores that need no labels, and scores against a ground truth."""
