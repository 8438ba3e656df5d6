from hashlib import sha256

import pytest

from ernbench.datasets.download import DownloadFailed, RemoteFile, download, is_offline
from ernbench.support import InputError
from tests.publisher import CUT_SHORT

BODIES = {name: name.encode() * 1000 for name in ("a", "b", "c")}


@pytest.fixture
def files(server, tmp_path):
    server.files |= BODIES
    return [
        RemoteFile(server.url + name, tmp_path / "new" / name, sha256(body).hexdigest())
        for name, body in BODIES.items()
    ]


def on_disk(tmp_path):
    return {path.name: path.read_bytes() for path in (tmp_path / "new").iterdir()}


def test_a_second_download_resumes_the_first(server, files, tmp_path):
    server.faults["b"] = [(404, {})]
    with pytest.raises(DownloadFailed, match=r"/b \(HTTP 404\)"):
        download(files, "letters")
    assert on_disk(tmp_path) == {"a": BODIES["a"]}
    download(files, "letters")
    assert on_disk(tmp_path) == BODIES and server.asked == ["a", "b", "b", "c"]


def test_a_limit_on_requests_is_waited_out(server, files, tmp_path):
    server.faults["b"] = [(429, {"Retry-After": "7"})] * 5 + [(429, {})]
    download(files, "letters")
    assert on_disk(tmp_path) == BODIES and server.pauses == [7] * 5 + [60]


def test_a_limit_that_never_lifts_ends_the_download(server, files):
    server.faults["a"] = [(429, {"Retry-After": "999999"})] * 9
    with pytest.raises(DownloadFailed, match="HTTP 429"):
        download(files, "letters")
    assert sum(server.pauses) < 2 * 3600


@pytest.mark.parametrize("fault", [CUT_SHORT, (503, {})])
def test_a_passing_fault_is_tried_again_and_half_a_file_is_never_kept(
    server, files, tmp_path, fault
):
    server.faults = {"a": [fault] * 2, "b": [fault] * 3}
    unchecked = [file._replace(sha256=None) for file in files]
    with pytest.raises(DownloadFailed, match="/b "):
        download(unchecked, "letters")
    assert on_disk(tmp_path) == {"a": BODIES["a"]}


def test_a_file_that_has_changed_is_not_kept(server, files, tmp_path):
    server.files["a"] = b"something else"
    with pytest.raises(DownloadFailed, match="/a has changed"):
        download(files, "letters")
    assert on_disk(tmp_path) == {}


def test_offline_must_be_true_or_false(monkeypatch):
    monkeypatch.setenv("ERNBENCH_OFFLINE", "perhaps")
    with pytest.raises(InputError, match="true or false"):
        is_offline()
