"""From one long recording to its cycles. docs/recordings.md explains the method.

Read `segmentation` first. It looks at a `recording` through a `scanner`, which runs the elastic
search on `features`. `significance` tells occurrences from chance, `motif` finds what repeats where
no example is given, and `cycles` is the result.
"""
