import numpy as np
import pytest

from ernbench.curves.validation import as_curves


def test_curves_of_other_lengths_and_grids_follow_each_other():
    first = as_curves([[1.0, 2, 4], [0.0, 1]])
    second = as_curves([[np.nan, 1, 5, 2]], t=[0, 1, 5, 6])
    both, places = first.followed_by(second), np.linspace(0, 1, 7)[None]
    assert both.at(places) == pytest.approx(np.vstack([first.at(places), second.at(places)]))
    assert both.known.tolist() == [[0, 1], [0, 1], *second.known.tolist()]
