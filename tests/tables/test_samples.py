import tracemalloc

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.support import InputError
from tests.sheets import LONG, VALUES, long_frame, read


def test_units_in_a_long_table(tmp_path):
    text = LONG.replace("value\n", "value\n,,cm\n")
    assert as_curves(read(tmp_path, text)).values[:, 0].tolist() == VALUES


def test_ids_that_differ_in_case_are_never_merged(tmp_path):
    table = read(tmp_path, "id,time,y\na,0,1\na,1,5\nA,2,3\nA,3,2\n")
    assert table.ids == ["a", "A"] and "letter case" in table.notes[0]


def test_curves_that_follow_each_other_in_time_are_not_merged(tmp_path):
    with pytest.raises(InputError, match="Line 4: 'buoy' changes") as asked:
        read(tmp_path, text := "buoy,time,y\nP,0,1\nP,1,5\nQ,2,3\nQ,3,2\n")
    assert [len(read(tmp_path, text, **own)) for own in asked.value.answers.values()] == [2, 1]


@pytest.mark.parametrize("group", [np.repeat(["ill", "well"], 82), np.repeat([1.5, 2.5], 82)])
def test_a_covariate_with_one_odd_cell_is_asked_about(tmp_path, group):
    frame = long_frame().assign(arm=group)
    frame.loc[7, "arm"] = group[-1]
    with pytest.raises(InputError, match="drop='arm'"):
        read(tmp_path, frame.to_csv(index=False))


def test_rising_curves_stay_whatever_they_are_called(tmp_path):
    heights = np.random.default_rng(0).uniform(1, 9, (12, 3)).cumsum(axis=0)
    frame = pd.DataFrame(heights, columns=["child A", "child B", "trial"])
    frame.insert(0, "age", np.arange(12) / 2)
    frame.insert(0, "frame", np.arange(12) + 100)
    table = read(tmp_path, frame.to_csv(index=False), time="age")
    assert pytest.approx(heights.T) == table.X and table.notes == ["Left out: frame."]
    with pytest.raises(InputError, match="keep='day shift'"):
        read(tmp_path, frame.rename(columns={"trial": "day shift"}).to_csv(index=False), time="age")


def test_cells_that_hold_whole_curves(tmp_path):
    X = [np.array([1.0, 4, 2]), np.array([2.0, 5, 6, 1])]
    frame = pd.DataFrame({"name": ["p", "q"], "arm": "ill", "y": X})
    frame.to_parquet(tmp_path / "x.parquet")
    table = ernbench.read(tmp_path / "x.parquet")
    assert [*map(list, table.X)] == [*map(list, X)] and table.ids == ["p", "q"]
    timed = ernbench.read(frame.assign(time=[[0, 2, 3], [0, 1, 5, 6]]))
    assert timed.times[1].tolist() == [0, 1, 5, 6] and list(timed.covariates) == ["arm"]


def test_a_column_that_could_name_curves_or_channels_is_asked_about(tmp_path):
    text = (
        long_frame(["hip", "knee"])
        .melt(["subject", "trial", "age", "time"], var_name="where")
        .to_csv(index=False)
    )
    with pytest.raises(InputError) as asked:
        read(tmp_path, text)
    shapes = [np.shape(read(tmp_path, text, **answer).X) for answer in asked.value.answers.values()]
    assert shapes == [(8, 41), (4, 2, 41)]


def test_two_recordings_under_one_id_are_not_merged(tmp_path):
    frame = long_frame().assign(time=lambda x: x.time + x.trial / 100)
    assert len(read(tmp_path, frame.rename(columns={"trial": "take"}).to_csv(index=False))) == 4
    with pytest.raises(InputError, match="several recordings"):
        read(tmp_path, frame.drop(columns="trial").to_csv(index=False))
    with pytest.raises(InputError, match="Line 43: this curve has had the same time"):
        read(tmp_path, long_frame().drop(columns="trial").to_csv(index=False))
    assert len(read(tmp_path, long_frame().sample(frac=1, random_state=0).to_csv())) == 4


def test_cost_is_in_proportion_to_the_file(tmp_path):
    rows = [f"c{k},{t},{t}\n" for k in range(1000) for t in range(2)]
    with pytest.raises(InputError, match="'long' has 2,000 samples"):
        read(tmp_path, "id,time,y\n" + "".join(rows + [f"long,{t},{t}\n" for t in range(2000)]))
    tracemalloc.start()
    text = "id,time,y\n" + "".join(rows).replace("c7,", "x" * 150_000 + ",")
    assert len(read(tmp_path, text)) == 1000
    assert tracemalloc.get_traced_memory()[1] < 100 * len(text)
    tracemalloc.stop()


def test_a_year_that_starts_again_under_another_number_is_another_curve():
    months = pd.date_range("2024", periods=12, freq="MS").strftime("%b")
    frame = pd.DataFrame({"buoy": np.repeat([7, 8, 9, 5], 12), "sea": np.repeat([*"NNSS"], 12)})
    table = ernbench.read(frame.assign(month=np.tile(months, 4), y=np.sin(np.arange(48))))
    assert table.ids == ["7", "8", "9", "5"] and list(table.covariates) == ["sea"]
