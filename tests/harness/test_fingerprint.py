import numpy as np
import pytest

from ernbench.harness.plan import plan
from ernbench.harness.suite import load_suite
from tests.runs import SETTINGS, results, run
from tests.samples import write_dataset


@pytest.mark.slow
def test_only_what_changed_runs_again(home):
    (home / "helper.py").write_text("POWER = 1.0\n")
    (home / "mine.py").write_text(
        "import faulty, helper\nclass M(faulty.Plain):\n    power: float = helper.POWER\n"
    )

    def due(*settings, methods="none,mine:M"):
        output = run(f"methods={methods}", "dry_run=true", *settings)[1]
        return sorted(line.rsplit("  ", 1)[0] for line in output.splitlines()[1:])

    assert run("methods=none,mine:M")[0] == 0
    assert due("seeds=3", "timeout=1h", methods="mine:M,none") == []
    assert due("methods.mine:M.power=2") == ["A  mine:M", "B  mine:M"]
    (home / "helper.py").write_text("POWER = 1.0  # a comment\n")
    assert due() == []
    write_dataset(home / "data", "B", seed=5)
    (home / "helper.py").write_text("POWER = 2 / 2\n")
    assert due() == ["A  mine:M", "B  mine:M", "B  none"]
    run("methods=mine:M", "datasets=B")
    assert results().method.drop_duplicates().str.startswith("mine:M (code=").sum() == 2


def test_a_job_is_due_again_when_a_library_that_it_uses_changes(home, monkeypatch):
    from ernbench.harness import fingerprint, machine

    def recipes():
        fingerprint.libraries.cache_clear()
        jobs = plan(load_suite([*SETTINGS, "methods=dpa,dba", "datasets=A"]), False)
        return [job.method.recipe for job in jobs]

    before = recipes()
    with monkeypatch.context() as patch:
        patch.setitem(machine.versions(), "tslearn", "99")
        assert np.equal(before, recipes()).tolist() == [True, False]
    assert recipes() == before
