"""The scripts in examples/ run, and find what they say."""

import runpy

import pytest

from tests.processes import ROOT

pytestmark = pytest.mark.usefixtures("recordings")


def run_example(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(ROOT / f"examples/{name}.py"))
    assert list(tmp_path.glob(f"{name}*.png"))
    return names


def test_the_ecg_example(tmp_path, monkeypatch):
    names = run_example("ecg", tmp_path, monkeypatch)
    assert names["spread_after"] < 0.15 * names["spread_before"]


def test_the_gait_example(tmp_path, monkeypatch):
    assert run_example("gait", tmp_path, monkeypatch)["feet"].amplitude_p < 0.05


def test_the_force_example(tmp_path, monkeypatch):
    """The later steps brake harder: their force is the lower one early in the stance."""
    found = run_example("force", tmp_path, monkeypatch)["found"]
    braking = found.intervals.query("kind == 'amplitude' and at < 50")
    assert set(braking.lower) == {"last four"}


def test_the_tutorials_start_from_raw_recordings(tmp_path, monkeypatch):
    assert len(run_example("gait_events", tmp_path, monkeypatch)["events"].times) >= 27
    assert run_example("qt", tmp_path, monkeypatch)["qt"].error < 20
