import numpy as np
import pytest

from ernbench.datasets import archive
from ernbench.io.files import read_table
from tests.samples import write_dataset

HEAD = "@problemName Coffee\n@univariate true\n@equalLength true\n@classLabel true a\n@data\n"
GOOD = HEAD + "1,2,3:a\n" * 28


@pytest.fixture
def server(monkeypatch):
    """Stands in for aeon's one call to the network."""
    from pathlib import Path

    from aeon.datasets import _data_loaders

    served = {"text": GOOD, "calls": 0}

    def download(_, folder):
        served["calls"] += 1
        names = ["Coffee_TRAIN.ts", "Coffee_TEST.ts"]
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name in names:
            Path(folder, name).write_text(served["text"])
        return names

    monkeypatch.setattr(_data_loaders, "_download_all_zenodo_files", download)
    return served


def test_a_download_happens_once(server, tmp_path, cli):
    for _ in range(2):
        assert cli("fetch", "datasets=Coffee", "methods=none", "data=.", "offline=false")[0] == 0
    assert server["calls"] == 1
    assert np.array(read_table(tmp_path / "Coffee/Coffee_TEST.ts").X).tolist() == [[1, 2, 3]] * 28


@pytest.mark.parametrize("text", [GOOD + "1,2", GOOD.rpartition("1,2,3")[0], HEAD])
def test_a_bad_download_is_not_kept_and_deletes_nothing(server, tmp_path, text):
    server["text"] = text
    (tmp_path / "Coffee").mkdir()
    (tmp_path / "Coffee/notes.txt").write_text("mine")
    with pytest.raises(archive.Unavailable, match="Coffee_TRAIN"):
        archive.obtain("Coffee", tmp_path, offline=False)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["Coffee", "notes.txt"]


def test_no_network_for_data_on_disk_or_offline(server, tmp_path):
    with pytest.raises(archive.Unavailable, match="offline"):
        archive.obtain("Coffee", tmp_path, offline=True)
    write_dataset(tmp_path, "Coffee")
    assert archive.obtain("Coffee", tmp_path, offline=False)["test"].name == "Coffee_TEST.tsv"
    assert server["calls"] == 0


@pytest.mark.slow
def test_a_busy_archive_is_waited_for_and_a_refusal_fails_the_run(
    server, tmp_path, monkeypatch, cli
):
    from urllib.error import HTTPError

    from aeon.datasets import _data_loaders

    serve, codes, pauses = _data_loaders._download_all_zenodo_files, [], []

    def refusing(*arguments):
        if codes:
            raise ValueError("Failed") from HTTPError("", codes.pop(0), "Refused", None, None)
        return serve(*arguments)

    monkeypatch.setattr(_data_loaders, "_download_all_zenodo_files", refusing)
    monkeypatch.setattr(archive, "sleep", pauses.append)
    codes += [429, 503]
    assert archive.obtain("Coffee", tmp_path / "first", offline=False) and pauses == [60, 4]
    write_dataset(tmp_path, "A")
    for refusals in ([404], [429] * 5):
        codes += refusals
        status, output = cli("run", "datasets=A,Coffee", "methods=none", "data=.", "offline=false")
        assert status == 1 and "download failed" in output and not codes
    assert len(pauses) == 6
