"""Finds the data sets of the UCR and UEA archives on disk, and downloads those that are not."""

import csv
import sys
import tempfile
from functools import cache
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path
from time import sleep
from urllib.error import HTTPError

from ernbench.curves.validation import as_curves
from ernbench.io.files import read_table

_SUFFIXES = (".tsv", ".ts", ".txt", ".arff", "")
_TRIES = 5
_WINDOW = 60  # seconds, in which Zenodo allows a guest 60 requests


class Unavailable(Exception):
    """A data set cannot be had. The message says why, and where to put its files."""


class DownloadFailed(Unavailable):
    """A download was tried and failed, so a run that goes on has not done all that was asked."""


def bundled_folder() -> Path:
    """Where aeon keeps the data sets that it ships. Importing aeon would take a second."""
    spec = find_spec("aeon")
    assert spec and spec.origin
    return Path(spec.origin).parent / "datasets" / "data"


def archive_names() -> list[str]:
    """The names that aeon can download, read from its list without importing the package."""
    return list(run_path(str(bundled_folder().parent / "tsc_datasets.py"))["tsc_zenodo"])


@cache
def ucr_sizes() -> dict[str, dict[str, int]]:
    """The curves in each split, from the summary of the UCR archive (Dau et al., 2019).

    It is corrected to the files for Chinatown, GunPointOldVersusYoung and MelbournePedestrian.
    """
    rows = csv.DictReader(Path(__file__).with_name("ucr-sizes.csv").read_text().splitlines())
    return {row["dataset"]: {"train": int(row["train"]), "test": int(row["test"])} for row in rows}


def local_names(root: Path) -> list[str]:
    files = [*root.glob("*/*_TRAIN*"), *root.glob("*_TRAIN*")]
    return sorted({file.name.rpartition("_TRAIN")[0] for file in files})


def find(name: str, root: Path) -> dict[str, Path] | None:
    """A data set's training and test files, under `root` or else among aeon's own."""
    for folder in (root / name, root, bundled_folder() / name):
        for suffix in _SUFFIXES:
            files = {
                split: folder / f"{name}_{split.upper()}{suffix}" for split in ("train", "test")
            }
            if all(file.is_file() for file in files.values()):
                return files
    return None


def obtain(name: str, root: Path, offline: bool, download: bool = True) -> dict[str, Path]:
    if files := find(name, root):
        return files
    advice = f"Put {name}_TRAIN.tsv and {name}_TEST.tsv (or .ts) in {name}/ under the data folder."
    if offline or not download:
        reason = "Not on disk, and offline=true" if offline else "Not on disk"
        raise Unavailable(f"{reason}. {advice}")
    print(f"Downloading {name}.", file=sys.stderr)
    attempt = 0
    while True:
        attempt += 1
        try:
            return _download(name, root)
        except Exception as error:  # the network, the server's files and the disk can all fail
            pause = _pause(error, attempt)
            if attempt == _TRIES or pause is None:
                raise DownloadFailed(f"The download failed ({error}). {advice}") from error
        print(f"The archive is busy. Trying again in {pause} s.", file=sys.stderr)
        sleep(pause)


def _pause(error: BaseException | None, attempt: int) -> int | None:
    """Seconds to wait, if the server's answer says that it is worth trying again."""
    while error and not isinstance(error, HTTPError):  # aeon wraps it
        error = error.__cause__
    if isinstance(error, HTTPError) and error.code == HTTPStatus.TOO_MANY_REQUESTS:
        return _WINDOW
    return 2**attempt if isinstance(error, HTTPError) and error.code >= 500 else None


def _download(name: str, root: Path) -> dict[str, Path]:
    """aeon sees only a temporary folder, and nothing is moved in before it has been read."""
    from aeon.datasets import load_classification

    root.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=root) as scratch:
        load_classification(name, extract_path=scratch)
        fetched = {s: Path(scratch, name, f"{name}_{s.upper()}.ts") for s in ("train", "test")}
        for split, file in fetched.items():
            count = len(as_curves(read_table(file)))
            listed = ucr_sizes().get(name, {}).get(split, 0)
            if count < listed:
                raise ValueError(f"{file.name} has {count} of its {listed} curves")
        (root / name).mkdir(exist_ok=True)
        targets = {split: root / name / file.name for split, file in fetched.items()}
        for split, target in targets.items():
            if not target.exists():
                fetched[split].rename(target)
        return targets
