from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ernbench
from ernbench import align
from ernbench.datasets.simulation import warped
from ernbench.support import InputError
from tests.samples import seasons, three_peaks
from tests.sheets import long_frame, peaks

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def test_what_was_aligned_is_what_is_scored_and_written(cli):
    rates = warped(10, 100, 0, "peak")[0] + 0.1
    heights = pd.DataFrame(rates.cumsum(axis=1) / 2, columns=np.arange(100) / 2).rename_axis("id")
    scores = align(heights, derivative=1).scores()
    assert scores["variance_before"] == pytest.approx(rates.var(axis=0).mean(), rel=0.02)
    assert scores["variance"] < 0.03 * scores["variance_before"]
    heights.to_csv("heights.csv")
    printed = cli("align", "heights.csv", "--derivative", "1", "--check")[1]
    assert "Of the derivative" in printed and "Expect a timing error" in printed
    written = pd.read_csv("aligned/aligned-derivative.csv", index_col=0).to_numpy()
    assert np.ptp(written.argmax(axis=1)) <= 2
    assert written.max(axis=1) == pytest.approx(rates.max(axis=1), rel=0.02)


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
def test_the_command_leaves_unobserved_cells_empty_and_takes_landmarks(cli):
    X, peaks = three_peaks()
    ids = pd.Index([f"run{k}" for k in range(20)], name="id")
    pd.DataFrame(map(pd.Series, X), ids).to_csv("curves.csv")
    status, output = cli("align", "curves.csv")
    assert status == 0 and "left open" in output
    written = pd.read_csv("aligned/aligned.csv", index_col=0, keep_default_na=False)
    assert np.array_equal(written != "", ernbench.align(X).observed)
    pd.DataFrame(peaks, ids, ["first", "second"])[::-1].to_csv("marks.csv")
    assert cli("align", "curves.csv", "--ends", "open", "--landmarks", "marks.csv")[0] == 0
    warps = pd.read_csv("aligned/warps.csv", index_col=0).to_numpy()
    assert (np.abs(warps[:, :, None] - peaks[:, None]).max(axis=0) < 1e-9).sum() == 2
    scored = "score", "curves.csv", "aligned/warps.csv", "--units", "time"
    assert "landmark_error" in cli(*scored, "--landmarks", "marks.csv")[1]


@pytest.mark.filterwarnings("ignore::ernbench.support.DataNote")
def test_the_command_takes_a_period(cli):
    pd.DataFrame(seasons(12)[0], columns=range(1, 13)).rename_axis("id").to_csv("months.csv")
    status, output = cli(
        "align", "months.csv", "--period", 12, "--method", "shift", "--ends", "periodic"
    )
    assert status == 0 and "period of 12." in output
    assert pd.read_csv("aligned/template.csv", index_col=0).to_numpy().max() > 0.85
    assert cli("align", "months.csv", "--method", "dba", "--ends", "open")[0] == 2


@pytest.fixture
def frame():
    ids = pd.Index(["007", "=SUM(A1)", 'Zoë, "jr"', "d", "e"], name="id")
    return pd.DataFrame(warped(5, 30, 0)[0], ids, 10 + np.arange(30) / 2)


def output(name):
    return pd.read_csv(f"out/{name}.csv", index_col=0, dtype={"id": str})


@pytest.mark.parametrize("form", ["rows", "columns", "long", "xlsx"])
def test_the_command_keeps_ids_times_and_orientation(cli, frame, form):
    frame = frame.rename(index={"=SUM(A1)": "b"})
    name = "in.xlsx" if form == "xlsx" else "in.csv"
    table = {
        "columns": frame.T.rename_axis("age"),
        "long": frame.rename_axis(columns="age").stack(),
    }
    getattr(table.get(form, frame), "to_excel" if form == "xlsx" else "to_csv")(name)
    status, printed = cli("align", name, "-o", "out")
    assert status == 0 and "5 curves of 30 samples" in printed
    expected = ernbench.align(frame)
    for file, values in (("aligned", expected.aligned), ("warps", expected.warp_times)):
        found = output(file)
        if form == "long":
            found = found.set_index("age", append=True).iloc[:, 0].unstack().loc[frame.index]
        found = found.T if form == "columns" else found
        assert found.index.tolist() == frame.index.tolist()
        assert found.columns.astype(float).tolist() == frame.columns.tolist()
        assert found.to_numpy() == pytest.approx(values, abs=1e-6)


def test_text_columns_are_kept_and_formulas_stay_text(cli, frame):
    frame.assign(sex="F").to_csv("in.csv")
    assert cli("align", "in.csv", "-o", "out", "penalty=2", "--max-shift", "1")[0] == 0
    assert output("aligned").index[1] == "'=SUM(A1)" and set(output("aligned").sex) == {"F"}


def test_arrays_channels_templates_and_saved_models(cli, frame):
    np.save("in.npy", np.stack([frame, frame**2], axis=1))
    assert cli("align", "in.npy", "-o", "out", "--save-model", "model")[0] == 0
    first = output("aligned")
    assert cli("align", "in.npy", "-o", "out", "--model", "model")[0] == 0
    assert output("aligned").equals(first) and first.channel.tolist() == [0, 1] * 5
    frame.to_csv("in.csv")
    frame[:1].to_csv("one.csv")
    assert cli("align", "in.csv", "-o", "out", "--template", "one.csv")[0] == 0
    assert output("template").to_numpy() == pytest.approx(frame[:1].to_numpy())


def test_the_command_never_overwrites_its_input_or_leaves_half(cli, frame, tmp_path, monkeypatch):
    frame.to_csv("aligned.csv")
    status, printed = cli("align", "aligned.csv", "-o", ".")
    assert status == 2 and "overwrite" in printed

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ernbench.Alignment, "plot", full_disk)
    assert cli("align", "aligned.csv", "-o", "out")[0] == 1
    assert not list(tmp_path.glob("out/*"))


def test_a_template_keeps_its_own_times(cli):
    t = np.arange(101) / 10
    pd.DataFrame(peaks(t).T, pd.Index(t, name="time"), [*"abcd"]).to_csv("curves.csv")
    pd.DataFrame({"time": t + 2, "ref": peaks(t + 2, [4])[0]}).to_csv("template.csv", index=False)
    assert cli("align", "curves.csv", "--template", "template.csv")[0] == 0
    assert pd.read_csv("aligned/aligned.csv", index_col=0).idxmax().tolist() == [4] * 4
    assert (
        ernbench.align(ernbench.read("curves.csv"), template=ernbench.read("template.csv")).t[0]
        == 2
    )


def test_a_model_matches_channels_by_name(cli):
    frame = long_frame(["hip", "knee"])
    frame.to_csv("one.csv", index=False)
    frame[["subject", "trial", "age", "time", "knee", "hip"]].to_csv("other.csv", index=False)
    assert cli("align", "one.csv", "-o", "one", "--save-model", "model")[0] == 0
    assert cli("align", "other.csv", "-o", "other", "--model", "model")[0] == 0
    for name in ("warps", "aligned"):
        assert Path(f"one/{name}.csv").read_text() == Path(f"other/{name}.csv").read_text()
    with pytest.raises(InputError, match="channels hip, ankle, but"):
        ernbench.load("model").align(frame.rename(columns={"knee": "ankle"}))
    status, output = cli("align", "one.csv", "--save-model", "other.csv")
    assert status == 2 and "is no model" in output and len(pd.read_csv("other.csv")) == len(frame)


def test_marks_on_a_few_curves_are_matched_by_id_and_areas_are_kept(cli):
    rng, t = np.random.default_rng(0), np.linspace(0, 12, 150)
    peaks, widths = rng.normal(6, 0.5, (12, 1)), rng.uniform(0.4, 0.8, (12, 1))
    X = np.exp(-(((t - peaks) / widths) ** 2))
    pd.DataFrame(X, pd.Index([f"run{k}" for k in range(12)], name="id"), t).to_csv("runs.csv")
    pd.DataFrame({"id": ["RUN7", "run2"], "top": peaks[[7, 2], 0]}).to_csv("marks.csv", index=False)
    status, output = cli(
        "align", "runs.csv", "--events", "marks.csv", "--preserve-area", "--unit", "min"
    )
    assert status == 0 and "7 more" in output and "time units" not in output
    assert pd.read_csv("aligned/events.csv").top.to_numpy() == pytest.approx(peaks[:, 0], abs=0.05)
    aligned = pd.read_csv("aligned/aligned.csv", index_col=0).to_numpy()
    assert np.trapezoid(aligned) == pytest.approx(np.trapezoid(X), rel=1e-3)
    template = pd.read_csv("aligned/template.csv", index_col=0).to_numpy()[0]
    assert template == pytest.approx(aligned.mean(axis=0))

    pd.DataFrame({"id": ["run7", "run22"], "top": [6, 6.1]}).to_csv("marks.csv", index=False)
    status, output = cli("align", "runs.csv", "--events", "marks.csv")
    assert status == 2 and "run22" in output
