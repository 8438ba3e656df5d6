"""Where data sets are kept, and the one way in which their files are downloaded."""

import os
import sys
from http import HTTPStatus
from pathlib import Path
from time import sleep
from typing import Any, NamedTuple

from pydantic import TypeAdapter

from ernbench.support import InputError, counted, track

USUAL_FOLDER = Path("~/.cache/ernbench")
_TIMEOUT = 30  # seconds without a byte from the server
_PAUSES = 1, 2  # seconds before each new try, after a broken connection or a server's fault
_USUAL_WAIT = 60  # seconds, where a server limits requests and does not say for how long
_LONGEST_WAIT = 3700  # seconds in all for one file: a limit may count requests by the hour


class Unavailable(InputError):
    """A data set cannot be had. The message says why, and where to put its files."""


class DownloadFailed(Unavailable):
    """A download was tried and failed, so a run that goes on has not done all that was asked."""


class RemoteFile(NamedTuple):
    url: str
    path: Path
    sha256: str | None = None


def data_folder() -> Path:
    return Path(os.environ.get("ERNBENCH_DATA") or USUAL_FOLDER)


def is_offline() -> bool:
    text = os.environ.get("ERNBENCH_OFFLINE") or "false"
    try:
        return TypeAdapter(bool).validate_python(text)
    except ValueError:
        raise InputError(f"ERNBENCH_OFFLINE must be true or false, not {text!r}.") from None


def download(files: list[RemoteFile], name: str) -> None:
    """Fetch those of the files that are not on disk, so a second call resumes the first.

    A file takes its place only once it is whole and has its checksum.
    """
    import requests

    missing = [file for file in files if not file.path.exists()]
    print(f"Downloading {counted(len(missing), 'file')} of {name}.", file=sys.stderr)
    with requests.Session() as session:  # one connection serves thousands of small files
        for file in track(missing, f"Downloading {name}", len(missing)):
            _fetch_patiently(file, session)


def _fetch_patiently(file: RemoteFile, session: Any) -> None:
    import requests

    pauses, waited = list(_PAUSES), 0
    while True:
        try:
            return _fetch(file, session)
        except requests.RequestException as error:
            response = error.response
            status = None if response is None else response.status_code
            if status == HTTPStatus.TOO_MANY_REQUESTS and waited < _LONGEST_WAIT:
                pause = _asked_wait(response)
                waited += pause
                print(f"The server limits requests. Waiting for {pause} s.", file=sys.stderr)
            elif pauses and (status is None or status >= HTTPStatus.INTERNAL_SERVER_ERROR):
                pause = pauses.pop(0)
            else:
                cause = f"HTTP {status}" if status else type(error).__name__
                raise DownloadFailed(f"The download failed at {file.url} ({cause}).") from error
        except ValueError as error:  # pooch's complaint about the checksum
            raise DownloadFailed(f"The download failed: {file.url} has changed.") from error
        except OSError as error:
            raise DownloadFailed(f"The download failed ({error.strerror or error}).") from error
        sleep(pause)


def _fetch(file: RemoteFile, session: Any) -> None:
    import pooch

    def through_the_session(url: str, temporary: str, _: Any) -> None:
        with session.get(url, stream=True, timeout=_TIMEOUT) as response:
            response.raise_for_status()
            with open(temporary, "wb") as out:
                out.writelines(response.iter_content(1 << 16))

    pooch.get_logger().setLevel("WARNING")  # it would print a line for every file
    pooch.retrieve(
        file.url, file.sha256, file.path.name, file.path.parent, downloader=through_the_session
    )


def _asked_wait(response: Any) -> int:
    seconds = response.headers.get("Retry-After", "")
    return min(max(int(seconds), 1), _LONGEST_WAIT) if seconds.isdecimal() else _USUAL_WAIT
