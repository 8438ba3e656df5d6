import pytest
from hypothesis import given
from hypothesis import strategies as st

from ernbench.datasets.simulation import warped
from ernbench.geometry.dp.search import Search
from ernbench.geometry.dp.solve import quick_distances
from ernbench.geometry.srvf import srvf


@given(st.sampled_from([3, 40, 100, 300]), st.sampled_from([0, 2]), st.integers(0, 99))
def test_distances_without_warps_equal_those_with_them(length, penalty, seed):
    q = srvf(warped(4, length, seed, "chirp", noise=0.02)[0][:, None])
    q[1] = 1.001 * q[0]  # so near that float32 would lose its distance
    search = Search(penalty=penalty)
    along_warps = search.distance(q[0], q, search.exact(q[0], q))
    assert quick_distances(search, q[0], q) == pytest.approx(along_warps, rel=1e-4)
