import pytest

from tests.runs import RUN, results


@pytest.mark.slow
def test_files_simulations_and_one_method_twice(home, cli):
    (home / "suite.yaml").write_text("""
datasets:
  "a_b & <c>": {file: data/A/A_TRAIN.tsv, label: 10.0}
  short: {simulate: {n: 6, length: 24}}
methods:
  loose: {method: dpa}
  stiff: {method: dpa, penalty: 100}
  srvfregnet: {datasets: [short]}
""")
    assert cli(*RUN)[0] == 0
    table = results().set_index(["dataset", "method"])
    assert table.protocol["a_b & <c>", "loose"] == "joint"
    assert table.warp_error["short", "loose"] < table.warp_error["short", "stiff"]
    assert table.status["short", "srvfregnet"] == "skipped"
