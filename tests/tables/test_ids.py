import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench.support import InputError
from ernbench.tables.ids import matched
from tests.sheets import peaks

IDS, T, CENTRES = pd.Index([3, 1, 4, 2], name="id"), np.arange(41) / 4, [4, 5, 6, 4.5]
MARKS = pd.DataFrame({"peak": CENTRES}, IDS)


@pytest.mark.parametrize("given", [
    MARKS, MARKS.sort_index(), MARKS.sort_index().reset_index(names="ID"),
    MARKS.reset_index(drop=True), MARKS[::-1].rename(index="{:.1f}".format),
    pd.concat([MARKS, pd.DataFrame({"peak": [9]}, [7])]),
])  # fmt: skip
def test_rows_follow_their_ids_or_else_their_order(given):
    assert matched(given, IDS).peak.tolist() == CENTRES


@pytest.mark.parametrize(("given", "message"), [
    (MARKS.rename(index={4: 44}), "no row for the curve '4'. No curve has the id 44"),
    (MARKS.rename(index={4: 1}), "twice"), (MARKS[:3].reset_index(drop=True), "3 rows"),
    (MARKS.set_axis([*"wxyz"]), "no row for the curve '3'"),
])  # fmt: skip
def test_an_id_that_does_not_match_is_an_error(given, message):
    with pytest.raises(InputError, match=message):
        matched(given, IDS)


def test_letter_case_counts_only_where_it_tells_ids_apart():
    assert matched(pd.Series([1, 2], ["B", "A"]), pd.Index(["a", "b"])).tolist() == [2, 1]
    assert matched(pd.Series([1, 2], ["A", "a"]), pd.Index(["a", "A"])).tolist() == [2, 1]


def test_landmarks_and_warps_are_matched_in_python():
    frame = pd.DataFrame(peaks(T), IDS, T)
    result = ernbench.align(frame, landmarks=MARKS.sort_index())
    assert np.ptp(result.to_template(np.array(CENTRES))) < 1e-6
    warps = pd.DataFrame(result.warps, IDS)
    assert ernbench.score(frame, warps.sort_index()) == pytest.approx(
        ernbench.score(frame, result.warps)
    )
    with pytest.raises(InputError, match="No curve has the id 44"):
        ernbench.align(frame, landmarks=MARKS.rename(index={4: 44}))
