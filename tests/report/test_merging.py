from ernbench.report.results import gather
from tests.report.stored import record


def test_machines_settings_and_code_versions_are_never_pooled():
    results = gather([record("A", "m", 0.5), record("A", "m", 0.5, threads=2)])
    assert len(results.times) == 2 and results.cells.seeds.tolist() == [1]
    results = gather([record("A", "m", 0.5, params={"epochs": k}) for k in (1, 2)])
    assert results.methods == ["m (epochs=1)", "m (epochs=2)"]
    results = gather(
        [record("A", "m", 0.5, seed=1), record("A", "m", 0.1, recipe="n", finished="2028")]
    )
    assert results.cells.variance.tolist() == [0.1] and results.superseded == 1
