import numpy as np
import pytest

import ernbench
from ernbench.support import InputError
from tests.recordings.made_up import PHASES, beat, rhythm

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_cycles_go_into_align_and_compare():
    values, edges = rhythm(n=24)
    values -= np.linspace(0, 2, len(values))
    values[edges[12] :] *= 2
    cycles = ernbench.segment(values, example=edges[1:3])
    values[:] = 0  # the result has its own copy
    result = ernbench.align(cycles)
    assert result.t[0] == 0 and "samples" in result.summary()
    assert result.warp_times[:, 0] == pytest.approx(cycles.starts)
    assert ernbench.compare(cycles, cycles.starts > edges[12] - 20).amplitude_p < 0.01
    frame = cycles.to_frame()
    assert list(frame) == ["start", "stop", "duration", "score"] and frame.index.name == "cycle"
    assert repr(cycles).startswith("Found 24 cycles")
    assert np.nanmax(cycles.plot().axes[0].lines[0].get_ydata()) > 1


def test_no_cycles_can_be_shown_but_not_aligned():
    cycles = ernbench.segment(np.random.default_rng(0).normal(size=900), pattern=beat(PHASES))
    assert cycles.to_frame().empty and "no cycle" in repr(cycles) and len(cycles.plot().axes) == 3
    assert cycles.left_out[["start", "stop"]].to_numpy().tolist() == [[0, 899]]
    with pytest.raises(InputError, match="no curves"):
        ernbench.align(cycles)
