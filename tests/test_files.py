import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.datasets.simulation import warped
from ernbench.io.files import read_table
from ernbench.tables.numbers import class_names, class_order
from ernbench.tables.table import Reading

VALUES = [[1.5, 2.25, 1.0, 0.5], [1.0, 3.5, 2.0, 0.25], [2.0, 1.5, 4.75, 1.0]]
ROWS = "id,0,0.5,1,2\na,1.5,2.25,1,0.5\nb,1,3.5,2,0.25\nc,2,1.5,4.75,1\n"
COLUMNS = "time,a,b,c\n0,1.5,1,2\n0.5,2.25,3.5,1.5\n1,1,2,4.75\n2,0.5,0.25,1\n"
LONG = "id,time,value\n" + "".join(
    f"{name},{t},{row[k]}\n"
    for k, t in enumerate((0, 0.5, 1, 2))
    for name, row in zip("abc", VALUES, strict=True)
)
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


def read(tmp_path, text, name="curves.csv", **reading):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    return read_table(tmp_path / name, Reading(**reading))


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


@pytest.mark.parametrize("dates", [
    ["2024-01-30", "2024-01-31", "2024-02-02"], ["30/01/2024", "31/01/2024", "02/02/2024"],
    ["1/30/2024", "1/31/2024", "2/2/2024"], ["30.01.2024", "31.01.2024", "02.02.2024"],
    ["30 Jan 2024", "31 Jan 2024", "2 Feb 2024"],
])  # fmt: skip
def test_date_spellings(tmp_path, dates):
    text = "Date,a,b\n" + "".join(f"{day},{k},{k % 2}\n" for k, day in enumerate(dates))
    assert np.diff(read(tmp_path, text).times).tolist() == [86_400, 2 * 86_400]


@pytest.mark.parametrize(("text", "option", "settled", "shape"), [
    ("id;1;2\na;1,234;2,500\nb;3,100;1,000\n", "--decimal", {"decimal": ","}, (2, 2)),
    ("date,a\n01/02/2024,1\n01/03/2024,5\n", "--day-first", {"day_first": True}, (1, 2)),
    ("1,5,2\n2,4,7\n3,9,1\n4,2,2\n", "--header", {"header": False, "layout": "columns"}, (2, 4)),
    ("1,0.5,0.7\n2,4,7\n3,9,1\n4,2,2\n", "--layout", {"layout": "rows"}, (4, 2)),
    ("left,right\n3,1\n1,2\n2,5\n", "--layout", {"layout": "columns"}, (2, 3)),
])  # fmt: skip
def test_an_ambiguous_table_names_the_option(tmp_path, text, option, settled, shape):
    if option != "--header":
        with pytest.raises(ValueError, match=option):
            read(tmp_path, text)
    assert read(tmp_path, text, **settled).X.shape == shape


def test_units_and_letter_case_in_a_long_table(tmp_path):
    text = LONG.replace("value\n", "value\n,,cm\n").replace("a,2,", "A,2,")
    assert as_curves(read(tmp_path, text)).values[:, 0].tolist() == VALUES


def test_a_rising_first_row_may_be_a_curve(tmp_path):
    assert len(read(tmp_path, "boy1,80,90,95\nboy2,81,88,99\nboy3,78,86,97\n").X) == 3
    with pytest.raises(ValueError, match="--no-header"):
        read(tmp_path, "80,90,95\n81,88,99\n78,86,97\n")


@pytest.mark.parametrize(("text", "message"), [
    (ROWS.replace("id,0,", "id,#REF!,"), "'#REF!' is not a time"),
    ("id,1,2,3\n", "header and no rows"), ("\n\n", "empty"),
    (ROWS.replace("3.5", "oops"), "Line 3, column '0.5': 'oops'"),
     (COLUMNS + "soon,1,2,3\n", "Line 6"),
])  # fmt: skip
def test_bad_tables_name_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(ValueError, match=f"curves.csv: .*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize(("name", "text"), [
    ("X_TRAIN.tsv", "1\t0.5\tNaN\t2\n2.0\t3\t1\t0\n"), ("X_TRAIN", "1,0.5,NaN,2\n2,3,1,0\n"),
    ("X_TRAIN.txt", "  1.0000000e+000  5.0e-001  NaN  2\n 2.0000000e+000  3  1  0\n"),
    ("x.arff", "@relation x\n" + "".join(f"@attribute {a} numeric\n" for a in "abc")
               + "@attribute class {1,2}\n@data\n0.5,?,2,1\n3,1,0,2\n"),
    ("x.ts", "@problemName x\n@univariate true\n@equalLength false\n@classLabel true 1 2\n@data\n"
             "0.5,?,2:1\n3,1,0:2\n"),
])  # fmt: skip
def test_the_archives_forms(tmp_path, name, text):
    table = read(tmp_path, text, name)
    assert table.labels["label"] == ["1", "2"]
    assert as_curves(table).values[:, 0].tolist() == [[0.5, 1.25, 2], [3, 1, 0]]


def test_an_archive_file_may_start_with_a_gap_and_a_table_may_have_its_name(tmp_path):
    assert read(tmp_path, "1\tNaN\t1\t2\n1\t3\t1\t0\n", "X_TEST.tsv").labels["label"] == ["1", "1"]
    assert read(tmp_path, ROWS.replace("id", "subject"), "gait_TEST.txt").ids == ["a", "b", "c"]


def test_a_cut_off_archive_file_is_refused(tmp_path):
    with pytest.raises(ValueError, match="X_TEST.tsv: Line 2 .* cut off"):
        read(tmp_path, "1\t0.5\t1\t2\n2\t3\t1", "X_TEST.tsv")


def test_labels():
    assert class_names(["1", "1.0", "1.0000000e+000", "cat"]) == ["1", "1", "1", "cat"]
    assert sorted(["b", "10", "-1", "2"], key=class_order) == ["-1", "2", "10", "b"]


@pytest.fixture
def frame():
    ids = pd.Index(["007", "=SUM(A1)", 'Zoë, "jr"', "d", "e"], name="id")
    return pd.DataFrame(warped(5, 30, 0)[0], ids, 10 + np.arange(30) / 2)


def output(name):
    return pd.read_csv(f"out/{name}.csv", index_col=0, dtype={"id": str})


@pytest.mark.parametrize("form", ["rows", "columns", "long", "xlsx"])
def test_the_command_keeps_ids_times_and_orientation(cli, frame, form):
    frame = frame.rename(index={"=SUM(A1)": "b"})
    name = "in.xlsx" if form == "xlsx" else "in.csv"
    table = {
        "columns": frame.T.rename_axis("age"),
        "long": frame.rename_axis(columns="age").stack(),
    }
    getattr(table.get(form, frame), "to_excel" if form == "xlsx" else "to_csv")(name)
    status, printed = cli("align", name, "-o", "out")
    assert status == 0 and "5 curves of 30 samples" in printed
    expected = ernbench.align(frame)
    for file, values in (("aligned", expected.aligned), ("warps", expected.warp_times)):
        found = output(file)
        if form == "long":
            found = found.set_index("age", append=True).iloc[:, 0].unstack().loc[frame.index]
        found = found.T if form == "columns" else found
        assert found.index.tolist() == frame.index.tolist()
        assert found.columns.astype(float).tolist() == frame.columns.tolist()
        assert found.to_numpy() == pytest.approx(values, abs=1e-6)


def test_text_columns_are_kept_and_formulas_stay_text(cli, frame):
    frame.assign(sex="F").to_csv("in.csv")
    assert cli("align", "in.csv", "-o", "out", "penalty=2", "--max-shift", "1")[0] == 0
    assert output("aligned").index[1] == "'=SUM(A1)" and set(output("aligned").sex) == {"F"}


def test_arrays_channels_templates_and_saved_models(cli, frame):
    np.save("in.npy", np.stack([frame, frame**2], axis=1))
    assert cli("align", "in.npy", "-o", "out", "--save-model", "model")[0] == 0
    first = output("aligned")
    assert cli("align", "in.npy", "-o", "out", "--model", "model")[0] == 0
    assert output("aligned").equals(first) and first.channel.tolist() == [0, 1] * 5
    frame.to_csv("in.csv")
    frame[:1].to_csv("one.csv")
    assert cli("align", "in.csv", "-o", "out", "--template", "one.csv")[0] == 0
    assert output("template").to_numpy() == pytest.approx(frame[:1].to_numpy())


def test_the_command_never_overwrites_its_input_or_leaves_half(cli, frame, tmp_path, monkeypatch):
    frame.to_csv("aligned.csv")
    status, printed = cli("align", "aligned.csv", "-o", ".")
    assert status == 2 and "overwrite" in printed

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ernbench.Alignment, "plot", full_disk)
    assert cli("align", "aligned.csv", "-o", "out")[0] == 1
    assert not list((tmp_path / "out").iterdir())
