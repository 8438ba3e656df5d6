import os
import shutil

import numpy as np
import pytest

from ernbench.datasets import annotated
from ernbench.datasets.annotated import storage
from ernbench.datasets.download import DownloadFailed, Unavailable
from ernbench.support import InputError
from tests.publisher import PEOPLE, two_marked_peaks

FIRST_FILE = "annotated/lab/people/no 1.npy"


@pytest.fixture
def online(peaks, tmp_path, monkeypatch):
    monkeypatch.setenv("ERNBENCH_OFFLINE", "false")
    monkeypatch.setenv("ERNBENCH_DATA", str(tmp_path))


@pytest.mark.usefixtures("online")
def test_a_set_is_downloaded_and_cut_once_and_its_halves_share_nobody(server, tmp_path):
    X, marks = annotated.load("peaks", "development")
    odd_curves, odd_marks = map(np.vstack, zip(*map(two_marked_peaks, (1, 3)), strict=True))
    assert X[:, 0] == pytest.approx(odd_curves, abs=1e-6) and (marks == odd_marks).all()
    shutil.rmtree(tmp_path / "annotated/lab")
    assert not np.isin(annotated.load("peaks", "reported")[1], marks).any()
    assert len(annotated.load("peaks")[0]) == 2 * len(X) and len(server.asked) == PEOPLE


@pytest.mark.usefixtures("online")
def test_a_wrong_name_or_part_is_named():
    with pytest.raises(InputError, match="peaks"):
        annotated.load("peak")
    with pytest.raises(InputError, match="development"):
        annotated.load("peaks", "developement")


def test_offline_it_says_where_the_files_go_and_takes_them_from_there(server, peaks, tmp_path):
    with pytest.raises(Unavailable, match=r"in annotated/lab/ .* such as people/no 1\.npy"):
        annotated.load("peaks", data=tmp_path)
    (tmp_path / FIRST_FILE).parent.mkdir(parents=True)
    for name, body in server.files.items():
        assert not storage.is_on_disk(peaks, tmp_path)
        (tmp_path / "annotated/lab" / name).write_bytes(body)
    assert len(annotated.load("peaks", data=tmp_path)[0]) == sum(peaks.halves)
    assert storage.is_on_disk(peaks, tmp_path) and not server.asked


def test_a_changed_recording_is_named_and_left_alone(peaks, tmp_path):
    storage.obtain(peaks, tmp_path, offline=False).unlink()
    (tmp_path / FIRST_FILE).write_text("edited")
    with pytest.raises(DownloadFailed, match=r"no 1\.npy is not the file that was published"):
        storage.obtain(peaks, tmp_path, offline=False)
    assert (tmp_path / FIRST_FILE).read_text() == "edited"


def test_a_broken_file_of_curves_is_cut_again(peaks, tmp_path):
    path = storage.obtain(peaks, tmp_path, offline=False)
    before = storage.read(path)
    path.write_bytes(path.read_bytes()[:500])
    np.testing.assert_equal(storage.read(storage.obtain(peaks, tmp_path, offline=True)), before)
    assert storage.shape(path) == before.values.shape


def test_curves_from_a_read_only_folder_are_kept_in_the_users_own(peaks, tmp_path, monkeypatch):
    storage.obtain(peaks, tmp_path / "theirs", offline=False).unlink()
    monkeypatch.setattr(storage, "USUAL_FOLDER", tmp_path / "mine")
    monkeypatch.setattr(os, "access", lambda *_: False)
    assert storage.obtain(peaks, tmp_path / "theirs", True).is_relative_to(tmp_path / "mine")
