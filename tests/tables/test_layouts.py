import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.tables.reading import Question
from tests.sheets import long_frame, peaks, read, readings


@pytest.mark.parametrize(("text", "option", "settled", "shape"), [
    ("id;1;2\na;1,234;2,500\nb;3,100;1,000\n", "decimal", {"decimal": ","}, (2, 2)),
    ("date,a\n01/02/2024,1\n01/03/2024,5\n", "day_first", {"day_first": True}, (1, 2)),
    ("1,5,8\n2,4,7\n3,9,1\n4,2,2\n", "header", {"header": False, "layout": "columns"}, (2, 4)),
    ("1,0.5,0.7\n2,4,7\n3,9,1\n4,2,2\n", "layout", {"layout": "rows"}, (4, 2)),
    ("left,right\n3,1\n1,2\n2,5\n", "layout", {"layout": "columns"}, (2, 3)),
])  # fmt: skip
def test_an_ambiguous_table_names_the_option(tmp_path, text, option, settled, shape):
    with pytest.raises(ValueError, match=f"{option}="):
        read(tmp_path, text)
    assert read(tmp_path, text, **settled).X.shape == shape


def test_a_rising_first_row_may_be_a_curve(tmp_path):
    assert len(read(tmp_path, "boy1,80,90,95\nboy2,81,88,99\nboy3,78,86,97\n").X) == 3
    with pytest.raises(ValueError, match="header=False"):
        read(tmp_path, "80,90,95\n81,88,99\n78,86,97\n")


def test_a_dataframe_is_read_as_its_file_is():
    X = peaks(np.arange(41) / 4)
    wide = pd.DataFrame(X, columns=np.arange(41) / 4)
    expected = ernbench.align(wide).aligned
    with_ids = pd.concat([pd.DataFrame({"id": [7, 8, 9, 10], "age": 3.5}), wide], axis=1)
    by_column = wide.T.rename_axis("time").add_prefix("run")
    for frame in (with_ids, long_frame(), by_column, by_column.reset_index()):
        assert ernbench.align(frame).aligned == pytest.approx(expected)
    assert ernbench.align(with_ids).to_frame().index.tolist() == [7, 8, 9, 10]
    assert ernbench.align(long_frame()).table().age.to_dict()["B", 2] == 41


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
@pytest.mark.parametrize("index", [None, np.arange(41) / 4, pd.date_range("2024", periods=41)])
@pytest.mark.parametrize("columns", [None, ["ann", "bob", "cy", "di"], ["V1", "V2", "V3", "V4"]])
def test_a_dataframe_asks_where_its_file_would(tmp_path, index, columns):
    frame = pd.DataFrame(peaks(np.arange(41) / 4).T, index, columns)
    frame.to_csv(tmp_path / "frame.csv")
    shapes = [table.X.shape for table in readings(tmp_path / "frame.csv")]
    assert shapes == [table.X.shape for table in readings(frame)]
    if len(shapes) > 1:
        with pytest.raises(Question, match="layout='columns'"):
            as_curves(frame)
    else:
        assert as_curves(frame).values[:, 0].shape == shapes[0]
    assert (4, 41) in shapes or (index is None and columns is None)


@pytest.mark.parametrize("heading", ["Time", "date", "Age (years)"])
def test_a_time_that_is_not_understood_never_turns_the_table(tmp_path, heading):
    text = f"{heading},a,b\nspring,1,5\nsummer,4,2\nautumn,3,9\n"
    with pytest.raises(Question, match="'spring' is not understood"):
        read(tmp_path, text)
    assert (2, 3) in [table.X.shape for table in readings(tmp_path / "curves.csv")]
