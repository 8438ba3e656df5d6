"""The default method. docs/elastic.md explains the model.

`matching` finds roughly the right warp by a global search, and `regression` improves it under the
model's noise and its `prior` on warps. `estimator` learns all three, and `method` is the `Aligner`.
"""
