import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

import ernbench
from ernbench.support import InputError
from tests.sheets import readings

X, T = np.random.default_rng(0).normal(size=(4, 7)), np.arange(7) / 2
pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


def mat(tmp_path, **content):
    savemat(path := tmp_path / "x.mat", content)
    return path


def test_cells_may_differ_in_length(tmp_path):
    cells = np.array([x[: 4 + k, None] for k, x in enumerate(X)], object)
    table = ernbench.read(mat(tmp_path, trials=cells, age=[30, 41, 25, 60]))
    assert [*map(list, table.X)] == [list(cell[:, 0]) for cell in cells]
    assert table.covariates.age.tolist() == [30, 41, 25, 60]


def test_structs_and_sparse_arrays(tmp_path):
    for y in X.T, csc_array(X):
        table = ernbench.read(mat(tmp_path, study={"y": y, "t": T, "rate": 2}))
        assert pytest.approx(X) == table.X and table.times == pytest.approx(T)
        assert table.notes == ["Left out: rate."]
    kinds = [("id", "O"), ("y", "O"), ("time", "O")]
    runs = np.array([(name, x, T) for name, x in zip("abcd", X, strict=True)], kinds)
    table = ernbench.read(mat(tmp_path, runs=runs))
    assert table.ids == [*"abcd"] and np.array(table) == pytest.approx(X)


def test_matlabs_three_axes_are_asked_about_and_numpys_are_not(tmp_path):
    cube = np.stack([X, 2 * X], axis=1)
    found = readings(mat(tmp_path, y=cube.transpose(2, 0, 1), t=T))
    assert [table.X.shape for table in found] == [(4, 2, 7), (2, 4, 7)]
    assert pytest.approx(cube) == found[0].X
    np.save(tmp_path / "x.npy", cube)
    assert pytest.approx(cube) == ernbench.read(tmp_path / "x.npy").X


@pytest.mark.parametrize("size", [0, 10, 127, 140, 200, 300])
def test_a_cut_off_file_is_refused(tmp_path, size):
    path = mat(tmp_path, y=X)
    path.write_bytes(path.read_bytes()[:size])
    with pytest.raises(InputError, match="x.mat"):
        ernbench.read(path, layout="rows")
