import pytest

from tests.runs import RUN, results


@pytest.mark.slow
def test_a_classifier_with_its_own_distance_is_labelled(home, cli):
    cli(*RUN, "methods=dpa,faulty:Plain,faulty:Neighbour", "datasets=A", "classify=true")
    assert results().classifier.tolist() == ["nearest template"] * 2 + ["own distance"]
    assert "faulty:Neighbour (own distance)" in (home / "out/report/report.md").read_text()


@pytest.mark.slow
def test_classifying_changes_no_alignment_score(home, cli):
    found = []
    for classify in ("false", "true"):
        cli(*RUN, "methods=ern", "methods.ern.epochs=2", "datasets=A", f"classify={classify}")
        found.append(results().loc[0])
    assert found[0].variance == found[1].variance and found[1].accuracy > 0.9
