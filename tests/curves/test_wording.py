import ernbench
from tests.samples import T, two_peaks


def test_the_summary_and_the_methods_give_one_plain_bandwidth():
    result = ernbench.align(two_peaks()[:4], t=T * 300, smoothing=0.01)
    assert all("smoothed over 150 time units" in x for x in (result.summary(), result.methods()))
