import shutil

import pytest

from tests.runs import RUN, results


@pytest.mark.slow
def test_planted_suites_and_their_development_part(home, cli):
    planted = "datasets=A", "planted=smooth-clean,rough-all", "smoothing=auto"
    assert cli(*RUN, *planted)[0] == 0
    table = results().query("method == 'dpa'")
    assert table.mix.tolist() == ["smooth-clean", "rough-all"] and set(table.protocol) == {"joint"}
    assert table.warp_error.iloc[0] < 0.3 * table.warp_error_before.iloc[0]
    cli(*RUN, *planted, "part=development")
    first = results().warp_error
    assert not first.isin(table.warp_error).any()
    shutil.copy("data/B/B_TEST.tsv", "data/A/A_TEST.tsv")
    assert "2 jobs to run" in cli(*RUN, *planted, "part=development")[1]
    assert results().warp_error.equals(first)
