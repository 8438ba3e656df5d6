import pytest

from ernbench.report.results import gather
from ernbench.report.statistics import groups
from tests.report.stored import record, report


def test_no_variance_is_ranked_and_pinching_is_marked(tmp_path):
    stored = [record(d, m, v) for d in "AB" for m, v in (("dpa", 0.4), ("pinch", 0.1))]
    for one in stored:
        del one.rows[0].measures["warp_error"]
        one.rows[0].measures["elastic_variance"] = 1.1 if one.method == "pinch" else 0.2
    text = report(tmp_path, stored)
    assert "Nothing is ranked" in text and "**" not in text
    assert "| A | 0.400 | 0.100† |" in text


@pytest.mark.slow
def test_a_comparison_on_few_of_the_data_sets_names_them(tmp_path):
    stored = [record(d, m, 0.5) for d in ("A", "B_") for m in "xy"] + [record("B_", "z", 0.4)]
    text = report(tmp_path, stored)
    assert "## 2 methods on 2 data sets," in text and r"## 3 methods on B\_," in text


@pytest.mark.slow
def test_budgets_are_ranked_apart_and_unequal_tries_are_named(tmp_path):
    stored = [record("A", m, 0.5) for m in ("dpa", "mine")] + [record("A", "none", 1.0)]
    stored[1].tries, stored[2].role = 3, "control"
    stored += [record("A", m, v, budget=4, tries=4) for m, v in (("dpa", 0.2), ("mine", 0.3))]
    results = gather(stored, "mine")
    assert results.methods == ["dpa", "mine", "none", "dpa (4 tries)", "mine (4 tries)"]
    untuned, tuned = (groups(part)[0].rankings["warp_ratio"] for part in results.apart)
    assert untuned.means.to_dict() == pytest.approx({"dpa": 0.5, "mine": 0.5, "none": 1})
    assert tuned.order == ["dpa", "mine", "none"] and tuned.reference == "mine"
    text = report(tmp_path, stored)
    assert text.count("did not all have as many tries") == 1
    assert "| mine | **0.500** | 0.300 |" in text and "| dpa | **0.500** | **0.200** |" in text
