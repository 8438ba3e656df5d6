"""What a method can tell beside its warps, and where that shows in a result."""

import numpy as np
import pandas as pd
import pytest

from ernbench import Aligner
from ernbench.geometry.warps import identity
from ernbench.methods.base import Warps
from ernbench.support import DataNote, InvalidWarps

pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


class Candid(Aligner):
    """Warps nothing, is sure to 1% of the span, owns up to gaps, and flags curves that pass 100."""

    chunk_values = 128  # two curves at a time

    def find_batch_warps(self, batch):
        warps = identity(len(batch.values), batch.preparation.length)
        return Warps(
            warps,
            sd=np.full(warps.shape, 0.01),
            observed=batch.observed.all(axis=1),
            flag_reasons=np.where(batch.curves.values.max(axis=(1, 2)) > 100, "saturated", ""),
        )


@pytest.mark.parametrize("t", [np.linspace(10, 60, 64), 10 + 50 * np.linspace(0, 1, 64) ** 1.2])
def test_the_uncertainty_comes_in_the_units_of_t(X, t):
    assert Candid().fit_align(X, t=t).timing_sd == pytest.approx(np.full(X.shape, 0.5))


def test_with_dates_the_uncertainty_is_a_duration(X):
    sd = Candid().fit_align(X, t=pd.date_range("2024-01-01", periods=64)).timing_sd
    assert sd / np.timedelta64(1, "D") == pytest.approx(np.full(X.shape, 0.63))


def test_what_was_not_observed_stays_out_of_the_template_and_the_tables(X):
    X[3, 10:30] = X[8, 25:27] = np.nan
    result = Candid().fit_align(X)
    assert np.array_equal(result.observed, ~np.isnan(X))
    assert result.template == pytest.approx(np.nanmean(X, axis=0))
    assert np.array_equal(result.to_frame().isna(), np.isnan(X))


def test_gaps_follow_new_curves_whose_axis_runs_the_other_way(X):
    t = np.arange(64.0)
    model = Candid().fit(X, t=t)
    X[0, 5:9] = np.nan
    assert np.array_equal(model.align(X[:, ::-1], t[::-1]).observed, ~np.isnan(X))


def test_a_flag_has_its_reason_and_stays_out_of_the_template(X):
    X[5] += 200
    with pytest.warns(DataNote, match="Flagged 1 curve as saturated: 5"):
        result = Candid().fit_align(X)
    assert result.flag_reasons.tolist() == [""] * 5 + ["saturated"] + [""] * 6
    assert np.flatnonzero(result.flagged).tolist() == [5]
    assert result.template == pytest.approx(np.delete(X, 5, axis=0).mean(axis=0))


def test_a_wild_sample_adds_its_own_reason(X):
    class Robust(Candid):
        robust = True

    X[1, 20], X[2, 20] = -9999, 9999
    reasons = Robust().fit_align(X).flag_reasons
    assert reasons[:3].tolist() == [
        "",
        "holding a wild sample",
        "saturated and holding a wild sample",
    ]


def test_plain_warps_claim_nothing(X):
    class Plain(Aligner):
        def find_warps(self, X):
            return identity(len(X), X.shape[2])

    result = Plain().fit_align(X)
    assert result.timing_sd is None and result.observed.all() and not result.flagged.any()


@pytest.mark.parametrize(
    "part", [{"sd": np.zeros(64)}, {"observed": np.ones(12)}, {"flag_reasons": np.zeros(12, bool)}]
)
def test_a_part_of_the_wrong_form_is_named(X, part):
    class Careless(Aligner):
        def find_batch_warps(self, batch):
            return Warps(identity(12, 64), **part)

    with pytest.raises(InvalidWarps, match=next(iter(part))):
        Careless().fit(X)
