import numpy as np
import pandas as pd
import pytest

from ernbench.curves.validation import as_curves
from tests.sheets import COLUMNS, LONG, ROWS, VALUES, read

SAVINGS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "spaces": lambda text: text.replace(",", "  "),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title": lambda text: "Study 7, 2024\n\n,,,\n" + text.replace("\n", "\n\n"),
    "capitals": lambda text: text.replace("id", "ID").replace("time", "Time (s)"),
    "padded": lambda text: text.replace(",", " , ").replace("\n", ",\n"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("text", [ROWS, COLUMNS, LONG], ids=["rows", "columns", "long"])
def test_one_table_however_it_was_saved(tmp_path, text, saving):
    table = read(tmp_path, SAVINGS[saving](text))
    curves = as_curves(table)
    assert curves.values[:, 0].tolist() == VALUES and curves.times.tolist() == [0, 0.5, 1, 2]
    assert table.ids == ["a", "b", "c"]


def test_rows_of_very_many_samples(tmp_path):
    X = np.random.default_rng(0).normal(size=(2, 20_000))
    table = read(tmp_path, pd.DataFrame(X).rename_axis("id").to_csv())
    np.testing.assert_allclose(as_curves(table).values[:, 0], X)


def test_an_unclosed_quotation_mark_is_named(tmp_path):
    with pytest.raises(ValueError, match="Line 3 has an unclosed quotation mark"):
        read(tmp_path, ROWS.replace("b,", '"b,'))


def test_a_first_row_of_zeros_is_no_header(tmp_path):
    table = read(tmp_path, "0,0,0\n0.5,1.5,2.5\n1.0,0.5,1.5\n", layout="columns")
    assert table.X.tolist() == [[0, 1.5, 0.5], [0, 2.5, 1.5]]
