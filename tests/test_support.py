import pytest
from sklearn.pipeline import make_pipeline

from ernbench import align, make
from ernbench.datasets.simulation import warped
from ernbench.support import DataNote

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_a_note_points_at_the_users_own_line():
    rising = (warped(6, 40, 0, "peak")[0] + 0.1).cumsum(axis=1)
    for call in (align, make().fit, make_pipeline(make("dpa")).fit_transform):
        with pytest.warns(DataNote, match="derivative=1") as notes:
            call(rising)
        assert {note.filename for note in notes} == {__file__}
