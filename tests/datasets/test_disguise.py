import numpy as np
import pytest

from ernbench.datasets.disguise import disguised
from tests.publisher import two_marked_peaks
from tests.samples import bump

GRID = np.linspace(0, 1, 200)
MARKS = two_marked_peaks(1)[1]
X = bump(GRID, MARKS[..., None], 0.02)  # a channel for each mark


def test_the_marks_stay_on_their_events():
    values, marks = disguised(X, MARKS, "one")
    assert GRID[values.argmax(axis=2)] == pytest.approx(marks, abs=0.012)


def test_the_marks_move_about_as_far_as_they_differ():
    spread = np.std(disguised(X, MARKS, "one")[1], axis=0).mean() / np.std(MARKS, axis=0).mean()
    assert 1.15 < spread < 1.8


def test_a_stream_decides_the_disguise_and_a_missing_mark_stays_missing():
    gappy = np.where(np.eye(*MARKS.shape), np.nan, MARKS)
    first, again, other = (disguised(X, gappy, stream) for stream in ("one", "one", "two"))
    np.testing.assert_equal(first, again)
    assert not np.allclose(first[0], other[0], atol=0.1)
    assert np.isnan(first[1]).sum() == 2 and np.isfinite(first[0]).all()
