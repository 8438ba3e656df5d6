import pytest

from ernbench.records import load_run
from tests.runs import RUN, jobs


def test_what_is_searched(small_home):
    def searched(*settings):
        method = jobs("methods=dpa", *settings)[0].method
        return list(method.space), method.most_tries

    assert searched() == searched("classify=true") == searched("budget=9", "tune=false") == ([], 1)
    assert searched("tune=true") == (["smoothing", "penalty"], 4)
    assert searched("budget=99", "smoothing=auto") == (["penalty", "smoothing"], 30)
    assert searched("budget=2", "methods.dpa.max_step=[3,5,7]")[0][0] == "max_step"
    assert searched("methods.dpa.template=[0,1,0]") == ([], 1)  # an option that takes a list


@pytest.mark.slow
def test_an_option_that_was_set_is_not_tuned(home, cli):
    settings = [*RUN, "methods=dpa", "datasets=A", "classify=true", "budget=3"]
    for setting, tuned in [("penalty=0", {"smoothing"}), ("max_step=4", {"smoothing", "penalty"})]:
        cli(*settings, f"methods.dpa.{setting}")
        (record,) = load_run(home / "out")
        assert set(record.tuned) == set(record.chosen) == tuned
    text = (home / "out/report/report.md").read_text("utf-8").replace("\\", "")
    assert "| dpa | max_step=4 | smoothing=" in text and "defaults: dpa (max_step=4)" in text
