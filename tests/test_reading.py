"""However curves were saved, the reader gives them back or asks. It never guesses wrong."""

import re
import shlex
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from savings import saved

import ernbench
from ernbench.curves.validation import as_curves
from ernbench.support import InputError


def answers(message):
    """The options that a question offers, as `ernbench.read` takes them."""
    flags = {"--header": ("header", True), "--no-header": ("header", False)}
    flags |= {"--day-first": ("day_first", True), "--month-first": ("day_first", False)}
    offers = re.findall(r"^  (--.*?)  for ", message, re.MULTILINE)
    for offer in offers or re.findall(r"--(?:day-first|month-first|decimal .)", message):
        options, parts = {}, iter(shlex.split(offer))
        for flag in parts:
            name, value = flags.get(flag) or (flag[2:], next(parts))
            options[name] = [*options.get(name, []), value] if name in ("id", "value") else value
        yield options


def readings(path, **options):
    """The curves; or where it asks, those under every answer."""
    try:
        return [as_curves(ernbench.read(path, **options)).values[:, 0]]
    except InputError as error:
        further = [own for own in answers(str(error)) if not own.keys() & options.keys()]
        assert further or options, error
        return [X for own in further for X in readings(path, **options, **own)]


def is_read_back(seed):
    with tempfile.TemporaryDirectory() as folder:
        X, path = saved(seed, Path(folder))
        return any(own.shape == X.shape and np.allclose(own, X) for own in readings(path))


@settings(max_examples=300)
@given(st.integers(0, 2**32))
def test_saved_curves_come_back_or_an_option_that_it_offers_gives_them(seed):
    assert is_read_back(seed)


def read(tmp_path, text, name="curves.csv", **options):
    (tmp_path / name).write_text(text, "utf-8")
    return ernbench.read(tmp_path / name, **options)


def peaks(t, centres=(4, 5, 6, 4.5)):
    return np.exp(-((t - np.array(centres)[:, None]) ** 2))


def long_frame(channels=("hip",)):
    t, X = np.arange(41) / 4, peaks(np.arange(41) / 4)
    about = {"subject": [*"AABB"], "trial": [1, 2, 1, 2], "age": [30, 30, 41, 41]}
    frame = pd.DataFrame(about).loc[np.repeat(range(4), 41)].assign(time=np.tile(t, 4))
    return frame.assign(
        **{name: X.ravel() ** (k + 1) for k, name in enumerate(channels)}
    ).reset_index(drop=True)


def test_the_reading_names_every_role(tmp_path):
    frame = long_frame(["hip", "knee"]).assign(phase=np.resize(["up", "down"], 164))
    tidy = frame.melt(["subject", "trial", "age", "time", "phase"])
    table = read(tmp_path, tidy.to_csv())
    assert repr(table) == (
        "4 curves of 41 samples in 2 channels: a sample a row, at times 0 to 10. Ids: subject, "
        "trial. Time: time. Values: value. Channels: variable. Covariates: age. Left out: "
        "column 1, phase."
    )
    assert table.ids == ["A/1", "A/2", "B/1", "B/2"] and table.channels == ["hip", "knee"]
    assert np.array(table) == pytest.approx(np.array(ernbench.read(frame)))


def test_a_column_that_could_name_curves_or_channels_is_asked_about(tmp_path):
    text = (
        long_frame(["hip", "knee"])
        .melt(["subject", "trial", "age", "time"], var_name="where")
        .to_csv(index=False)
    )
    with pytest.raises(InputError) as asked:
        read(tmp_path, text)
    shapes = [np.shape(read(tmp_path, text, **own).X) for own in answers(str(asked.value))]
    assert shapes == [(8, 41), (4, 2, 41)]


def test_two_recordings_under_one_id_are_not_merged(tmp_path):
    frame = long_frame().assign(time=lambda x: x.time + x.trial / 100)
    assert len(read(tmp_path, frame.rename(columns={"trial": "take"}).to_csv(index=False))) == 4
    with pytest.raises(InputError, match="several recordings"):
        read(tmp_path, frame.drop(columns="trial").to_csv(index=False))
    with pytest.raises(InputError, match="Line 43: this curve has had the same time"):
        read(tmp_path, long_frame().drop(columns="trial").to_csv(index=False))
    assert len(read(tmp_path, long_frame().sample(frac=1, random_state=0).to_csv())) == 4


def test_a_night_stays_in_order(tmp_path):
    rows = (f"{who},{hour:02}:00,{k}\n" for who in "ab" for k, hour in enumerate([22, 23, 0, 1, 2]))
    curves = as_curves(read(tmp_path, "id,time,value\n" + "".join(rows)))
    assert curves.values[0, 0].tolist() == [0, 1, 2, 3, 4] and set(np.diff(curves.times)) == {3600}


def test_a_name_is_not_taken_for_a_summary(tmp_path):
    text = "name,1,2,3\nAnn,1,5,2\nBob,2,4,3\nMax,{}\n"
    assert read(tmp_path, text.format("1,1,4")).ids == ["Ann", "Bob", "Max"]
    assert read(tmp_path, text.format("2,5,3")).ids == ["Ann", "Bob"]
    assert read(tmp_path, "time,mean\n0,1\n1,3\n").ids == ["mean"]


def test_a_dataframe_is_read_as_its_file_is():
    X = peaks(np.arange(41) / 4)
    wide = pd.DataFrame(X, columns=np.arange(41) / 4)
    expected = ernbench.align(wide).aligned
    with_ids = pd.concat([pd.DataFrame({"id": [7, 8, 9, 10], "age": 3.5}), wide], axis=1)
    by_column = wide.T.rename_axis("time").add_prefix("run")
    for frame in (with_ids, long_frame(), by_column, by_column.reset_index()):
        assert ernbench.align(frame).aligned == pytest.approx(expected)
    assert ernbench.align(with_ids).to_frame().index.tolist() == [7, 8, 9, 10]
    assert ernbench.align(long_frame()).table().age.to_dict()["B", 2] == 41
    features = pd.DataFrame(np.sort(X.T[:4], axis=0), columns=[*"abcd"])
    assert ernbench.align(features).aligned.shape == (4, 4) and as_curves(features).times is None


def test_dates_stay_dates_and_a_shift_needs_a_unit(cli):
    days = pd.date_range("2024-01-01", periods=41, freq="7D")
    frame = pd.DataFrame(peaks(np.arange(41) / 4), columns=days)
    with pytest.raises(InputError, match="'21d'"):
        ernbench.align(frame, max_shift=21)
    model = ernbench.make(max_shift=pd.Timedelta(days=21))
    result = model.fit_align(frame)
    assert (result.t == days).all() and "days" in result.summary()
    assert np.abs(result.warp_times - result.t).max() / np.timedelta64(1, "D") == pytest.approx(21)
    back = result.from_template(result.to_template(days[20]))
    assert np.abs(back - days[20].to_datetime64()).max() < np.timedelta64(1, "s")
    assert result.check() < pd.Timedelta(days=21) and result.plot()
    model.save("model")
    assert ernbench.load("model").warps(frame) == pytest.approx(result.warps)
    frame.T.rename_axis("date").add_prefix("run").to_csv("dates.csv")
    assert cli("align", "dates.csv", "--max-shift", 21)[0] == 2
    assert cli("align", "dates.csv", "--max-shift", "21d")[0] == 0
    written = pd.read_csv("aligned/warps.csv", index_col=0).apply(pd.to_datetime).to_numpy().T
    assert np.abs(written - result.warp_times).max() <= np.timedelta64(1, "s")
    pd.DataFrame({"id": [f"run{k}" for k in range(4)], "peak": days[[16, 20, 24, 18]]}).to_csv(
        "marks.csv", index=False
    )
    assert cli("align", "dates.csv", "--landmarks", "marks.csv")[0] == 0
    status, output = cli(
        "score", "dates.csv", "aligned/warps.csv", "--units", "time", "--landmarks", "marks.csv"
    )
    assert status == 0 and float(re.search(r"landmark_error +(.*)", output)[1]) < 0.15


def test_a_falling_axis_comes_back_as_it_came_and_a_model_takes_either(cli):
    t = np.arange(41) / 4
    frame = pd.DataFrame(peaks(t).T * (1 + t[:, None]), pd.Index(t, name="wavenumber"), [*"abcd"])
    frame.to_csv("rising.csv")
    frame[::-1].to_csv("falling.csv")
    assert cli("align", "falling.csv", "-o", "down", "--save-model", "model")[0] == 0
    assert cli("align", "rising.csv", "-o", "up", "--model", "model")[0] == 0
    down, up = (pd.read_csv(f"{x}/warps.csv", index_col=0) for x in ("down", "up"))
    assert down.index.tolist() == t[::-1].tolist() and down.loc[5].tolist() == pytest.approx(
        [4, 5, 6, 4.5], abs=0.3
    )
    assert up.loc[down.index].to_numpy() == pytest.approx(down.to_numpy())
    assert ernbench.align(peaks(t), t=t[::-1]).t.tolist() == t[::-1].tolist()


def test_curves_of_unequal_length_are_written_on_one_grid(cli):
    parts = [
        pd.DataFrame(
            {
                "id": f"c{n}",
                "group": n % 2,
                "time": 100 * n + np.arange(n),
                "y": peaks(np.linspace(0, 10, n), [at])[0],
            }
        )
        for n, at in ((40, 4), (61, 5), (80, 6))
    ]
    pd.concat(parts).to_csv("long.csv", index=False)
    assert cli("align", "long.csv")[0] == 0
    aligned, template, summary = (
        pd.read_csv(f"aligned/{x}.csv") for x in ("aligned", "template", "summary")
    )
    wide = aligned.pivot(index="time", columns="id", values="y")
    assert wide.notna().all(axis=None) and wide.index.tolist() == template.time.tolist()
    assert np.ptp(wide.idxmax()) <= 1 and aligned.groupby("id").group.first().tolist() == [0, 1, 0]
    assert summary.duration.tolist() == [39, 60, 79] and summary.group.tolist() == [0, 1, 0]
    assert cli("score", "long.csv", "aligned/warps.csv", "--units", "time")[0] == 0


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


def test_an_option_is_obeyed_or_refused(tmp_path):
    text = "id,day,0,1,2,3\na,1,5,6,8,7\na,2,1,3,2,4\n"
    assert read(tmp_path, text, value=["1", "2"]).X.tolist() == [[6, 8], [3, 2]]
    assert read(tmp_path, text, id=["id", "day"]).ids == ["a/1", "a/2"]
    for options, message in [
        ({"layout": "rows", "time": "day"}, "--time does not go"),
        ({"idd": "id"}, "Did you mean 'id'"),
        ({"sheet": "one"}, "for a workbook"),
    ]:
        with pytest.raises(InputError, match=message):
            read(tmp_path, text, **options)
    with pytest.raises(InputError, match="'inf' is not a time"):
        read(tmp_path, text.replace(",3\n", ",inf\n", 1))


def test_a_suite_takes_the_reading_options_and_a_folder(cli, tmp_path):
    long_frame().rename(columns={"time": "instánt"}).to_csv(
        "latin.csv", index=False, encoding="latin-1"
    )
    (tmp_path / "runs").mkdir()
    for k, x in enumerate(peaks(np.arange(41) / 4)):
        np.savetxt(f"runs/{k}.txt", np.c_[np.arange(41) / 4, x], header="time signal")
    (tmp_path / "suite.yaml").write_text(
        "methods: [dpa]\ndatasets:\n  folder: {file: runs}\n"
        "  latin: {file: latin.csv, encoding: latin-1, time: instánt, id: [subject, trial]}\n",
        "utf-8",
    )
    assert cli("run", "suite=suite.yaml", "out=out")[0] == 0
    rows = pd.read_csv("out/report/results.csv")
    assert rows.n_test.tolist() == [4, 4] and rows.variance[0] == pytest.approx(rows.variance[1])


def test_the_archives_own_formats(tmp_path):
    ts = "@classLabel true A a\n@data\n-1,2e-3,3:A\n4,5,6:a\n\n"
    table = read(tmp_path, ts, "x.ts")
    assert table.labels["label"] == ["A", "a"] and table.X[0].tolist() == [-1, 0.002, 3]
    with pytest.raises(InputError, match="@timeStamps true"):
        read(tmp_path, "@timeStamps true\n" + ts, "x.ts")
    numeric = "@attribute a numeric\n@attribute b numeric\n"
    for declared, row, labels in [
        ("@attribute c {x,y}\n" + numeric, "y,1,2", 2),
        (numeric, "1,2", 1),
    ]:
        table = read(
            tmp_path, f"% a note\n@relation r\n{declared}@data\n% another\n{row}\n", "x.arff"
        )
        assert np.array(table).tolist() == [[1, 2]] and len(table.labels) == labels


def test_cost_is_in_proportion_to_the_file(tmp_path):
    rows = [f"c{k},{t},{t}\n" for k in range(1000) for t in range(2)]
    with pytest.raises(InputError, match="'long' has 2,000 samples"):
        read(tmp_path, "id,time,y\n" + "".join(rows + [f"long,{t},{t}\n" for t in range(2000)]))
    tracemalloc.start()
    text = "id,time,y\n" + "".join(rows).replace("c7,", "x" * 150_000 + ",")
    assert len(read(tmp_path, text)) == 1000
    assert tracemalloc.get_traced_memory()[1] < 100 * len(text)
    tracemalloc.stop()
