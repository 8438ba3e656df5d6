import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.support import DataNote
from ernbench.tables.reading import Question
from tests.sheets import read, readings

X = np.random.default_rng(0).normal(size=(5, 9)).round(3)
WIDE = pd.DataFrame(X, pd.Index(["ann", "bob", "cy", "di", "ed"], name="id"), np.arange(9) / 2)
LAYOUTS = {
    "rows": lambda frame: frame,
    "columns": lambda frame: frame.T.rename_axis("time"),
    "long": lambda frame: frame.rename_axis(columns="time").stack().rename("y").reset_index(),
}
STATISTICS = {
    "Mean": X.mean(axis=0),
    "Median": np.median(X, axis=0),
    "Grand Total": X.sum(axis=0),
    "SD": X.std(axis=0, ddof=1),
    "Min": X.min(axis=0),
    "Max": X.max(axis=0),
}
in_each_layout = pytest.mark.parametrize("laid_out", LAYOUTS.values(), ids=LAYOUTS)


def with_rows(rows):
    return pd.concat([WIDE, pd.DataFrame(rows, WIDE.columns).T.round(3)]).rename_axis("id")


@in_each_layout
@pytest.mark.parametrize("names", [[name] for name in STATISTICS] + [list(STATISTICS)])
def test_a_summary_goes_with_a_warning_and_a_note(laid_out, names):
    with pytest.warns(DataNote, match=f"Left out: {names[0]}"):
        result = ernbench.align(laid_out(with_rows({x: STATISTICS[x] for x in names})), "none")
    assert result.aligned == pytest.approx(X) and names[-1] in result.notes[0]


@in_each_layout
def test_a_name_alone_makes_no_summary(laid_out):
    names = ["Total", "Mean", "Max", "SD", "SE"]
    assert ernbench.read(laid_out(WIDE.set_axis(pd.Index(names, name="id")))).ids == names


@in_each_layout
@pytest.mark.parametrize("statistic", STATISTICS)
def test_a_statistic_under_another_name_is_asked_about(laid_out, statistic):
    frame = laid_out(with_rows({"Kennwert": STATISTICS[statistic]}))
    assert [len(table) for table in readings(frame)] == [6, 5]


def test_a_summary_where_a_time_should_be(tmp_path):
    text = WIDE.T.rename_axis("time").to_csv()
    means = ",".join(map(str, X.mean(axis=1).round(3)))
    assert pytest.approx(X) == read(tmp_path, f"{text}Mean,{means}\n").X
    with pytest.raises(Question, match="Line 11: 'Total' is not a time"):
        read(tmp_path, f"{text}Total,{means}\n")
    assert pytest.approx(X) == read(tmp_path, f"{text}Total,{means}\n", drop="Total").X


@pytest.mark.parametrize("layout", ["rows", "columns"])
def test_another_quantity_is_asked_about_and_staggered_curves_are_not(layout):
    frame = LAYOUTS[layout](with_rows({"oven": 37 + X[0] / 10}))
    assert [len(table) for table in readings(frame)] == [6, 5]
    assert len(ernbench.read(LAYOUTS[layout](WIDE + 50 * np.arange(5)[:, None]))) == 5


def test_a_first_sample_with_a_name_is_asked_about_and_a_covariate_is_not():
    frame = WIDE.set_axis(["Before", *(f"Week {k}" for k in range(1, 9))], axis=1)
    as_sample, as_covariate = readings(frame)
    assert pytest.approx(X) == as_sample.X and as_sample.times.tolist() == [*range(9)]
    assert list(as_covariate.covariates) == ["Before"]
    assert list(ernbench.read(frame.assign(Before=X[:, 0] + 170)).covariates) == ["Before"]


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
def test_a_name_that_a_curve_shares_with_a_time_drops_only_the_curve():
    frame = pd.DataFrame(X).rename_axis(index="id", columns="time")
    for source in frame, frame.T:
        assert ernbench.read(source, drop=3).X.tolist() == np.delete(X, 3, axis=0).tolist()
