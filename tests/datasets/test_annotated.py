import numpy as np
import pytest

from ernbench.datasets import annotated


@pytest.mark.parametrize("name", annotated.FIELDS)
def test_the_two_parts_share_nobody(name):
    with np.load(annotated.path_of(name)) as arrays:
        assert (arrays["development"] == arrays["source"] % 2).all()
        count = len(arrays["source"])
    parts = [annotated.load(name, part) for part in ("development", "reported")]
    assert sum(len(curves) for curves, _ in parts) == count
    for curves, marks in parts:
        assert len(curves) >= 4 and np.isfinite(curves).all()
        assert (np.diff(marks, prepend=0, append=1) > 0).all()
