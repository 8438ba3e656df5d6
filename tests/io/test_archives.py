import numpy as np
import pytest

from ernbench.curves.validation import as_curves
from ernbench.support import InputError
from tests.sheets import read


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


def test_the_archives_own_formats(tmp_path):
    ts = "@classLabel true A a\n@data\n-1,2e-3,3:A\n4,5,6:a\n\n"
    table = read(tmp_path, ts, "x.ts")
    assert table.labels["label"] == ["A", "a"] and table.X[0].tolist() == [-1, 0.002, 3]
    with pytest.raises(InputError, match="@timeStamps true"):
        read(tmp_path, "@timeStamps true\n" + ts, "x.ts")
    numeric = "@attribute a numeric\n@attribute b numeric\n"
    for declared, row, labels in [
        ("@attribute c {x,y}\n" + numeric, "y,1,2", 2),
        (numeric, "1,2", 1),
    ]:
        table = read(
            tmp_path, f"% a note\n@relation r\n{declared}@data\n% another\n{row}\n", "x.arff"
        )
        assert np.array(table).tolist() == [[1, 2]] and len(table.labels) == labels


def test_a_numeric_id_is_no_sample_and_a_line_may_end_in_a_colon(tmp_path):
    declared = "".join(f"@attribute {name} numeric\n" for name in ("id", "age", "t1", "t2"))
    table = read(tmp_path, f"@relation r\n{declared}@data\n7,30,1,2\n9,41,4,3\n", "x.arff")
    assert np.array(table).tolist() == [[1, 2], [4, 3]] and table.ids == ["7", "9"]
    table = read(tmp_path, "@targetlabel false\n@data\n1,2:\n4,3:\n", "x.ts")
    assert np.array(table).tolist() == [[1, 2], [4, 3]]


@pytest.mark.parametrize("text", [
    "0 0.5 1 1.5 2\n1.5 3 1 0 2\n2.5 1 4 0 1\n", "0 1 2 3 4\n5 3 1 0 2\n5 1 4 0 1\n",
])  # fmt: skip
def test_a_name_decides_nothing_against_the_content(tmp_path, text):
    assert read(tmp_path, text, "walk_TEST.txt").X.shape == (2, 5)


def test_each_curve_may_have_a_class_of_its_own(tmp_path):
    table = read(tmp_path, "1\t4\t0.5\t2\n2\t3\t1\t0\n3\t1\t5\t2\n", "X_TRAIN.tsv")
    assert table.labels["label"] == ["1", "2", "3"]
