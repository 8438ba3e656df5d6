import numpy as np
import pytest

from ernbench.datasets import archive
from ernbench.datasets.download import Unavailable
from ernbench.io.files import read_table
from tests.samples import write_dataset

HEAD = "@problemName Coffee\n@univariate true\n@equalLength true\n@classLabel true a\n@data\n"
GOOD = HEAD + "1,2,3:a\n" * 28


@pytest.fixture
def publish(server, monkeypatch):
    """Has the server give a text as both splits of Coffee. Until then it has neither."""
    monkeypatch.setattr(archive, "RECORDS", server.url + "records")
    folder = f"records/{archive.archive_records()['Coffee']}/files"
    return lambda text: server.files.update(
        {f"{folder}/Coffee_{split}.ts": text.encode() for split in ("TRAIN", "TEST")}
    )


def test_a_download_happens_once(server, publish, tmp_path, cli):
    publish(GOOD)
    for _ in range(2):
        assert cli("fetch", "datasets=Coffee", "methods=none", "data=.", "offline=false")[0] == 0
    assert len(server.asked) == 2
    assert np.array(read_table(tmp_path / "Coffee/Coffee_TEST.ts").X).tolist() == [[1, 2, 3]] * 28


@pytest.mark.parametrize("text", [GOOD + "1,2", GOOD.rpartition("1,2,3")[0], HEAD])
def test_a_bad_download_is_not_kept_and_deletes_nothing(publish, tmp_path, text):
    publish(text)
    (tmp_path / "Coffee").mkdir()
    (tmp_path / "Coffee/notes.txt").write_text("mine")
    with pytest.raises(Unavailable, match="Coffee_TRAIN"):
        archive.obtain("Coffee", tmp_path, offline=False)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["Coffee", "notes.txt"]


@pytest.mark.usefixtures("publish")
def test_no_network_for_data_on_disk_or_offline(server, tmp_path):
    with pytest.raises(Unavailable, match="Not on disk"):
        archive.obtain("Coffee", tmp_path, offline=True)
    write_dataset(tmp_path, "Coffee")
    assert archive.obtain("Coffee", tmp_path, offline=False)["test"].name == "Coffee_TEST.tsv"
    assert not server.asked


@pytest.mark.slow
@pytest.mark.usefixtures("publish")
def test_a_refusal_fails_the_run(tmp_path, cli):
    write_dataset(tmp_path, "A")
    status, output = cli("run", "datasets=A,Coffee", "methods=none", "data=.", "offline=false")
    assert status == 1 and "download failed" in output
