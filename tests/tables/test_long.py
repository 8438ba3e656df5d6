import tracemalloc

import numpy as np
import pytest

from ernbench.curves.validation import as_curves
from ernbench.support import InputError
from tests.sheets import LONG, VALUES, answers, long_frame, read


def test_units_and_letter_case_in_a_long_table(tmp_path):
    text = LONG.replace("value\n", "value\n,,cm\n").replace("a,2,", "A,2,")
    assert as_curves(read(tmp_path, text)).values[:, 0].tolist() == VALUES


def test_a_column_that_could_name_curves_or_channels_is_asked_about(tmp_path):
    text = (
        long_frame(["hip", "knee"])
        .melt(["subject", "trial", "age", "time"], var_name="where")
        .to_csv(index=False)
    )
    with pytest.raises(InputError) as asked:
        read(tmp_path, text)
    shapes = [np.shape(read(tmp_path, text, **answer).X) for answer in answers(str(asked.value))]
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
