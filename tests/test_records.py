import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from ernbench import records
from ernbench.harness import fingerprint, machine


def save(run, recipe, status="ok"):
    record = records.Record(
        suite="s",
        dataset="A",
        method="m",
        seed=0,
        implementation="M",
        protocol="joint",
        classes="one",
        timeout=1,
        recipe=recipe,
        status=status,
    )
    sketch = io.BytesIO()
    np.savez(sketch, recipe=recipe)
    records.save(record, run, sketch.getvalue())
    return record


def test_every_earlier_result_is_kept_with_its_curves_and_no_failure_is(tmp_path):
    for recipe, status in [("a", "ok"), ("b", "error"), ("c", "ok"), ("d", "ok")]:
        save(tmp_path, recipe, status)
    runs = [*sorted((tmp_path / "superseded").iterdir()), tmp_path]
    for run, recipe in zip(runs, "acd", strict=True):
        (record,) = records.load_run(run)
        assert record.recipe == recipe
        assert [np.load(path)["recipe"] for path in run.glob("records/A/*.npz")] == [recipe]


def test_a_file_that_is_no_record_is_kept_too(tmp_path):
    path = save(tmp_path, "a").path(tmp_path)
    path.write_text("mine")
    path.with_suffix(".mine.npz").write_text("mine too")
    save(tmp_path, "b")
    assert (tmp_path / "superseded/1/records/A" / path.name).read_text() == "mine"
    assert path.with_suffix(".mine.npz").exists()


@pytest.mark.slow
def test_after_a_librarys_upgrade_the_report_shows_the_new_result_alone(cli, monkeypatch):
    Path("suite.yaml").write_text("datasets: {A: {simulate: {n: 4, length: 12}}}\nmethods: [none]")
    assert cli("run", "suite=suite.yaml", "out=out")[0] == 0
    (first,) = records.load_run(Path("out"))
    monkeypatch.setitem(machine.versions(), "numpy", "99")
    monkeypatch.setattr(fingerprint, "libraries", fingerprint.libraries.__wrapped__)
    assert "1 job to run" in cli("run", "suite=suite.yaml", "out=out")[1]
    assert records.load_run(Path("out"))[0].recipe != first.recipe
    assert pd.read_csv("out/report/results.csv").method.tolist() == ["none"]
    assert records.load_run(Path("out/superseded/1")) == [first]
    assert cli("report", "out/superseded/1")[0] == 0
