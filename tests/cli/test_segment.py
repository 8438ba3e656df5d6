from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.recordings.made_up import PHASES, beat, rhythm

VALUES, EDGES = rhythm(n=14)
MS = 1000 + 10.0 * np.arange(len(VALUES))
PEAKS = MS[[start + VALUES[start:][:50].argmax() for start in EDGES[:-1]]]


@pytest.fixture
def walk(cli):
    pd.DataFrame({"time": MS, "=a": VALUES, "b": -VALUES}).to_csv("walk.csv", index=False)
    return "segment", "walk.csv", "--example", *MS[EDGES[1:3]]


@pytest.mark.parametrize("form", ["wide", "long", "numbered"])
def test_from_a_recording_to_events(cli, walk, form):
    name, marks = "stride <start>", PEAKS[2:12]
    tables = {
        "wide": {name: marks},
        "long": {"event": name, "time": marks},
        "numbered": {"cycle": range(1, 11), name: marks},
    }
    pd.DataFrame(tables[form]).to_csv("marks.csv", index=False)
    status, output = cli(*walk, "--events", "marks.csv", "--unit", "ms")
    assert status == 0 and "Found 14 cycles" in output and " ms, against" in output
    events = pd.read_csv("cycles/events.csv", index_col="cycle")
    assert events[name].to_numpy() == pytest.approx(PEAKS, abs=25)
    assert (events[f"{name} low"] < events[name]).tolist() == [True] * 2 + [False] * 10 + [True] * 2
    assert "<start>" not in Path("cycles/cycles.html").read_text()

    status, _ = cli("align", "cycles/cycles.csv", "--events", "marks.csv")
    assert status == 0 and Path("cycles/cycles.csv").read_text().startswith('"cycle","time","\'=a"')
    assert pd.read_csv("aligned/events.csv")[name].to_numpy() == pytest.approx(events[name], abs=1)


def test_a_pattern_no_example_and_no_occurrence(cli, walk):
    pd.DataFrame({"=a": beat(PHASES), "b": -beat(PHASES)}).to_csv("beat.csv", index=False)
    assert "Found 14 cycles" in cli("segment", "walk.csv", "--pattern", "beat.csv")[1]
    assert cli("segment", "walk.csv")[0] == 0 and len(pd.read_csv("cycles/summary.csv")) >= 13
    np.save("noise.npy", np.random.default_rng(0).normal(size=(2000, 2)))
    status, output = cli("segment", "noise.npy", "--pattern", "beat.csv")
    assert status == 0 and "no cycle" in output and pd.read_csv("cycles/cycles.csv").empty


def test_dates_keep_their_fractions_of_a_second(cli):
    dates = pd.Timestamp("2024-05-01 23:59:55") + pd.to_timedelta(MS, "ms")
    pd.DataFrame({"stamp": dates, "x": VALUES}).to_csv("walk.csv", index=False)
    Path("marks.csv").write_text(f"peak\n{dates[EDGES[3] + 30]}\n")
    example = "--example", *dates[EDGES[1:3]]
    status, output = cli("segment", "walk.csv", *example, "--events", "marks.csv", "--unit", "ms")
    assert status == 0 and " ms." in output
    found = pd.to_datetime(pd.read_csv("cycles/events.csv").peak, format="ISO8601")
    assert found[3] == dates[EDGES[3] + 30] and len(found) == 14


def test_a_bad_example_and_a_users_file_stop_it(cli, walk):
    status, output = cli("segment", "walk.csv", "--example", "here", "there")
    assert status == 2 and "two times" in output
    Path("cycles").mkdir()
    Path("cycles/summary.csv").write_text("mine")
    assert cli(*walk)[0] == 2 and Path("cycles/summary.csv").read_text() == "mine"
