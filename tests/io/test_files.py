"""However curves were saved, the reader gives them back or asks. It never guesses wrong."""

import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.support import InputError
from tests.savings import saved
from tests.sheets import COLUMNS, ROWS, read, readings


@pytest.mark.parametrize(("text", "message"), [
    (ROWS.replace("id,0,", "id,#REF!,"), "'#REF!' is not a time"),
    ("id,1,2,3\n", "header and no rows"), ("\n\n", "empty"),
    (ROWS.replace("3.5", "oops"), "Line 3, column '0.5': 'oops'"),
     (COLUMNS + "soon,1,2,3\n", "Line 6"),
])  # fmt: skip
def test_bad_tables_name_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"curves.csv: .*{message}"):
        read(tmp_path, text)


def test_an_archive_file_may_start_with_a_gap_and_a_table_may_have_its_name(tmp_path):
    assert read(tmp_path, "1\tNaN\t1\t2\n1\t3\t1\t0\n", "X_TEST.tsv").labels["label"] == ["1", "1"]
    assert len(read(tmp_path, "1" + "\tNaN" * 50 + "\t1\t2\n1" + "\t3" * 52, "X_TEST.tsv")) == 2
    assert read(tmp_path, ROWS.replace("id", "subject"), "gait_TEST.txt").ids == ["a", "b", "c"]


def test_a_cut_off_archive_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="X_TEST.tsv: Line 2 .* cut off"):
        read(tmp_path, "1\t0.5\t1\t2\n2\t3\t1", "X_TEST.tsv")


def is_read_back(seed):
    with tempfile.TemporaryDirectory() as folder:
        X, path = saved(seed, Path(folder))
        found = [as_curves(table).values[:, 0] for table in readings(path)]
        return any(curves.shape == X.shape and np.allclose(curves, X) for curves in found)


@pytest.mark.slow
@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_saved_curves_come_back_or_an_option_that_it_offers_gives_them(seed):
    assert is_read_back(seed)


def test_an_option_is_obeyed_or_refused(tmp_path):
    text = "id,day,0,1,2,3\na,1,5,6,8,7\na,2,1,3,2,4\n"
    assert read(tmp_path, text, value=["1", "2"]).X.tolist() == [[6, 8], [3, 2]]
    assert read(tmp_path, text, id=["id", "day"]).ids == ["a/1", "a/2"]
    for options, message in [
        ({"layout": "rows", "time": "day"}, "only the first row"),
        ({"drop": "nobody"}, "Unknown row or column 'nobody'"),
        ({"idd": "id"}, "Did you mean 'id'"),
        ({"sheet": "one"}, "for a workbook"),
    ]:
        with pytest.raises(InputError, match=message):
            read(tmp_path, text, **options)
    with pytest.raises(InputError, match="'inf' is not a time"):
        read(tmp_path, text.replace(",3\n", ",inf\n", 1))


def test_the_files_of_a_folder_need_no_header(tmp_path):
    for name, text in {"a": "0,4.5\n1,2.5\n2,3.5\n", "b": "0,1.5\n1,6.5\n2,0.5\n"}.items():
        (tmp_path / f"{name}.csv").write_text(text)
    table = ernbench.read(tmp_path)
    assert table.ids == ["a", "b"] and table.X.tolist() == [[4.5, 2.5, 3.5], [1.5, 6.5, 0.5]]
