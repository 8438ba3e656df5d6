import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.tables.reading import Question
from tests.sheets import read, readings

DAY = 86_400
pytestmark = pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")


def saved(tmp_path, times, layout="columns", heading="Time"):
    values = np.random.default_rng(0).normal(size=(2, len(times)))
    frame = pd.DataFrame(values, pd.Index(["a", "b"], name="id"), pd.Index(times, name=heading))
    frames = {"rows": frame, "columns": frame.T, "long": frame.stack().rename("y")}
    frames[layout].to_csv(path := tmp_path / "curves.csv")
    return path


@pytest.mark.parametrize("layout", ["rows", "columns", "long"])
@pytest.mark.parametrize(("times", "steps"), [
    *[(days, [DAY, 2 * DAY]) for days in [
        ["2024-01-30", "2024-01-31", "2024-02-02"], ["30/01/2024", "31/01/2024", "02/02/2024"],
        ["1/30/2024", "1/31/2024", "2/2/2024"], ["30.01.2024", "31.01.2024", "02.02.2024"],
        ["30 May 2024", "31 May 2024", "2 Jun 2024"], ["30 May 2024", "31 May 2024", "2 June 2024"],
        ["30-Jan-24", "31-Jan-24", "2-Feb-24"], ["1/30/24", "1/31/24", "2/2/24"],
        ["1640-01-30", "1640-01-31", "1640-02-02"],
    ]],
    (["1/30/2024 11:00 AM", "1/30/2024 12:00 PM", "1/30/2024 2:00 PM"], [3600, 7200]),
    (["2024-03-31 01:00 GMT+1", "2024-03-31 03:00 GMT+2", "2024-03-31 05:00 GMT+2"], [3600, 7200]),
    (["22:00", "23:00", "01:00"], [3600, 7200]),
    (["11:00 PM", "12:00 AM", "2:00 AM"], [3600, 7200]),
    (["23:00:00", "25:00:00", "50:00:00"], [7200, 25 * 3600]),
    (["0 days 18:00:00", "1 days 00:00:00", "2 days 00:00:00"], [21_600, DAY]),
    (["0:58.5", "0:59.5", "1:01.5"], [1, 2]), (["45 min", "1 h", "1.5 h"], [900, 1800]),
    (["-50ms", "0ms", "25ms"], [50, 25]), (["t9", "t10", "t12"], [1, 2]),
    (["Nov", "Dec", "Feb"], [1, 2]),
])  # fmt: skip
def test_times_as_people_spell_them(tmp_path, times, steps, layout):
    table = ernbench.read(saved(tmp_path, times, layout))
    assert np.diff(table.times).tolist() == steps and table.ids == ["a", "b"]


def test_a_zone_keeps_its_sign_and_an_old_date_its_year(tmp_path):
    table = ernbench.read(saved(tmp_path, [f"2024-01-15 {k}:00 GMT+2" for k in (10, 11, 12)]))
    assert str(table.axis.outward(table.times)[0]).startswith("2024-01-15T08:00")
    days = pd.date_range("1640", periods=3, unit="s")
    table = ernbench.read(pd.DataFrame({"a": [1.5, 4, 2]}, days))
    assert (table.axis.outward(table.times) == days).all()


def test_a_heading_can_say_that_a_clock_counts_minutes(tmp_path):
    path = saved(tmp_path, ["00:50", "01:00", "01:10"], heading="time (mm:ss)")
    assert ernbench.read(path).times.tolist() == [50, 60, 70]


@pytest.mark.parametrize("layout", ["rows", "columns", "long"])
@pytest.mark.parametrize(("times", "steps"), [
    ([20240130, 20240131, 20240201, 20240202], [DAY] * 3), ([930, 945, 1000, 1015], [900] * 3),
    ([202311, 202312, 202401, 202402], [30 * DAY, 31 * DAY, 31 * DAY]),
    ([202351, 202352, 202401, 202402], [7 * DAY] * 3), ([51, 52, 1, 2], [1] * 3),
    (["24-01-15", "24-01-16", "24-01-17"], [DAY] * 2), (["29:50", "30:00", "30:10"], [10] * 2),
])  # fmt: skip
def test_times_that_could_mean_two_things_are_asked_about(tmp_path, times, steps, layout):
    with pytest.raises(Question):
        ernbench.read(path := saved(tmp_path, times, layout))
    assert steps in [np.diff(table.times).tolist() for table in readings(path)]


@pytest.mark.parametrize(
    "times", [[0, 15, 30, 45, 60, 120], [0, 100, 200, 400], [1990, 2000, 2005]]
)
def test_ordinary_whole_numbers_are_not_asked_about(tmp_path, times):
    assert ernbench.read(saved(tmp_path, times)).times.tolist() == times


def test_headings_in_the_order_of_the_alphabet_are_sorted_with_a_note(tmp_path):
    table = read(tmp_path, "id,t1,t10,t2,t3\na,1,4,2,3\nb,5,8,6,9\n")
    assert table.X.tolist() == [[1, 2, 3, 4], [5, 6, 9, 8]] and "sorted" in table.notes[0]


def test_a_format_reads_what_nothing_else_does(tmp_path):
    path = saved(tmp_path, ["10h05", "10h15", "11h00"])
    assert np.diff(ernbench.read(path, time_format="%Hh%M").times).tolist() == [600, 2700]
    with pytest.raises(ValueError, match="time_format"):
        ernbench.read(path, time_format="%Q")
