"""Finds the data sets of the UCR and UEA archives on disk, and downloads those that are not."""

import csv
import tempfile
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from runpy import run_path

from ernbench.curves.validation import as_curves
from ernbench.datasets.download import DownloadFailed, RemoteFile, Unavailable, download
from ernbench.io.files import read_table

RECORDS = "https://zenodo.org/records"  # where the archives' keepers publish each data set
_SUFFIXES = (".tsv", ".ts", ".txt", ".arff", "")


def bundled_folder() -> Path:
    """Where aeon keeps the data sets that it ships. Importing aeon would take a second."""
    spec = find_spec("aeon")
    assert spec and spec.origin
    return Path(spec.origin).parent / "datasets" / "data"


@cache
def archive_records() -> dict[str, int]:
    """Each data set's record at Zenodo, read from aeon's list without importing the package."""
    return run_path(str(bundled_folder().parent / "tsc_datasets.py"))["tsc_zenodo"]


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


def obtain(name: str, root: Path, offline: bool) -> dict[str, Path]:
    if files := find(name, root):
        return files
    advice = f"Put {name}_TRAIN.tsv and {name}_TEST.tsv (or .ts) in {name}/ under the data folder."
    if offline:
        raise Unavailable(f"Not on disk. {advice}")
    try:
        return _download(name, root)
    except DownloadFailed as error:
        raise DownloadFailed(f"{error} {advice}") from error
    except (ValueError, OSError) as error:  # the server's files and the disk can fail too
        raise DownloadFailed(f"The download failed ({error}). {advice}") from error


def _download(name: str, root: Path) -> dict[str, Path]:
    """There are no checksums for these files, so none is moved in before it has been read."""
    root.mkdir(parents=True, exist_ok=True)
    record = f"{RECORDS}/{archive_records()[name]}/files"
    targets = {split: root / name / f"{name}_{split.upper()}.ts" for split in ("train", "test")}
    with tempfile.TemporaryDirectory(prefix=".download-", dir=root) as scratch:
        fetched = {split: Path(scratch, target.name) for split, target in targets.items()}
        download([RemoteFile(f"{record}/{path.name}", path) for path in fetched.values()], name)
        for split, path in fetched.items():
            count = len(as_curves(read_table(path)))
            listed = ucr_sizes().get(name, {}).get(split, 0)
            if count < listed:
                raise ValueError(f"{path.name} has {count} of its {listed} curves")
        (root / name).mkdir(exist_ok=True)
        for split, target in targets.items():
            if not target.exists():
                fetched[split].rename(target)
    return targets
