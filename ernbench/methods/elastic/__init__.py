"""The default method. docs/elastic.md explains the model.

`matching` finds roughly the right warp by a global search, and `regression` improves it under the
model's noise and its `prior` on warps. `evidence` weighs one result against another, `estimator`
learns all this from the curves, and `method` is the `Aligner`.
"""
