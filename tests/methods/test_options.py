import numpy as np
import pytest

from ernbench import align, make
from ernbench.datasets.simulation import warped
from tests.measures import gap
from tests.samples import GRID

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize(("method", "params", "message"), [
    ("dap", {}, "'dpa'"), ("dpa", {"penatly": 1}, "'penalty'"), ("dpa", {"penalty": -1}, "penalty"),
    ("dpa", {"search": "exakt"}, "'exact'"), ("ern", {"max_step": 3}, "Unknown"),
    ("dpa", {"smoothing": np.nan}, "smoothing"), ("dpa", {"refine": 4}, "refine"),
    ("ern", {"device": "gpu"}, "cuda"), ("dpa", {"max_step": 2.5}, "integer"),
])  # fmt: skip
def test_bad_options_are_refused(method, params, message):
    with pytest.raises(ValueError, match=message):
        make(method, **params)


@pytest.mark.parametrize(("method", "base", "changes"), [
    ("dpa", {}, {"smoothing": 0.05, "derivative": 1, "max_step": 2, "penalty": 5, "max_shift": 1,
                 "template": GRID**2, "tol": 0.9, "max_iter": 1}),
    ("elastic", {}, {"smoothing": 0.05, "derivative": 1, "max_step": 2, "penalty": 5,
                     "max_shift": 1, "template": GRID**2, "tol": 0.9, "max_iter": 1}),
    ("ern", {"epochs": 2}, {"epochs": 3, "lr": 0.01, "batch_size": 4, "random_state": 1,
                            "kernel": 0.2, "refine": 4, "smoothing": 0.05}),
    ("dtan-smooth", {"epochs": 3}, {"recurrences": 1, "cells": 8, "lambda_smooth": 0.1,
                                    "lambda_var": 1.0}),
])  # fmt: skip
@pytest.mark.filterwarnings("ignore:The template had not converged")
def test_each_option_changes_the_result(method, base, changes):
    X = warped(12, 64, 0, noise=0.05)[0]
    plain = align(X, method, **base).warps
    for name, value in changes.items():
        assert gap(align(X, method, **base | {name: value}).warps, plain) > 1e-7, name
