import numpy as np


def test_work_that_compiled_is_timed_again(monkeypatch):
    from numba import njit

    from ernbench.harness import timing

    kernel, clock = njit(lambda x: x + 1), np.zeros(2)

    def work():
        clock[:] += 0.125 if kernel.signatures else 0.25
        return kernel(1)

    monkeypatch.setattr(timing, "_clocks", clock.copy)
    assert timing.timed_at_best(work) == (2, (0.125, 0.125)) and clock[0] == 0.375
    assert timing.timed_at_best(work) == (2, (0.125, 0.125)) and clock[0] == 0.5
    assert timing.timed_at_best(work, window=1) == (2, (0.125, 0.125)) and clock[0] == 1.5
