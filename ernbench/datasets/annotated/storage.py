"""Gets an annotated set's recordings, checks them, and keeps the curves that are cut from them."""

import os
from pathlib import Path
from typing import Literal, NamedTuple, get_args
from urllib.parse import quote
from zipfile import ZipFile, is_zipfile

import numpy as np

from ernbench.datasets.annotated.definitions import AnnotatedSet, Files, Source
from ernbench.datasets.download import (
    USUAL_FOLDER,
    DownloadFailed,
    RemoteFile,
    Unavailable,
    download,
)
from ernbench.support import file_digest, replacing, unknown

FORMAT = 1  # of the files of cut curves
# Settings may be chosen on the development part. The other is only ever reported.
Part = Literal["development", "reported"]


class MarkedCurves(NamedTuple):
    values: np.ndarray  # (n, channels, T)
    marks: np.ndarray  # (n, m), in fractions of the span
    second_marks: np.ndarray  # the same by another annotator; NaN where there is none
    groups: np.ndarray  # (n,): see `Cut`


def read(path: Path, part: Part | None = None) -> MarkedCurves:
    """The curves in a file that `obtain` gave."""
    if part not in (None, *get_args(Part)):
        raise unknown("part", str(part), get_args(Part))
    with np.load(path) as arrays:
        curves = MarkedCurves(**arrays)
    rows = (curves.groups % 2 == 1) == (part == "development") if part else slice(None)
    curves = MarkedCurves(*(array[rows] for array in curves))
    return curves._replace(values=curves.values.astype(float))


def shape(path: Path) -> tuple[int, ...]:
    """That of the curves in such a file, without reading them."""
    with ZipFile(path) as archive, archive.open("values.npy") as file:
        np.lib.format.read_magic(file)
        return np.lib.format.read_array_header_1_0(file)[0]


def is_on_disk(annotated: AnnotatedSet, root: Path) -> bool:
    files = (file for source in annotated.sources for file in _remote_files(source, root).values())
    return is_zipfile(_cut_file(annotated, root)) or all(file.path.is_file() for file in files)


def obtain(annotated: AnnotatedSet, root: Path, offline: bool) -> Path:
    """The file of the set's curves. They are cut the first time that they are asked for."""
    path = _cut_file(annotated, root)
    if not is_zipfile(path):
        files: Files = {}
        for source in annotated.sources:
            files |= files_of(source, root, offline)
        curves = _cut(annotated, files)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, **curves._asdict())
    return path


def _cut_file(annotated: AnnotatedSet, root: Path) -> Path:
    """In the data folder, or in the user's own where that one is shared and read-only."""
    within = Path("annotated", "cut", f"{annotated.name}.{FORMAT}.npz")
    nearest = next(path for path in (root / within).absolute().parents if path.exists())
    if (root / within).exists() or os.access(nearest, os.W_OK):
        return root / within
    return USUAL_FOLDER.expanduser() / within


def _remote_files(source: Source, root: Path) -> dict[str, RemoteFile]:
    folder = root / "annotated" / source.name
    return {
        name: RemoteFile(source.url + quote(name), folder / name, checksum)
        for name, checksum in source.checksums().items()
    }


def files_of(source: Source, root: Path, offline: bool) -> Files:
    files = _remote_files(source, root)
    missing = [name for name, file in files.items() if not file.path.is_file()]
    if missing:
        advice = (
            f"Put the files of {source.url} in annotated/{source.name}/ under the data folder, "
            f"at the same paths, such as {missing[0]}."
        )
        if offline:
            raise Unavailable(f"Not on disk. {advice}")
        try:
            download(list(files.values()), source.name)
        except DownloadFailed as error:
            raise DownloadFailed(f"{error} Try again to resume it. {advice}") from error
    for file in files.values():
        if file_digest(file.path) != file.sha256:
            raise DownloadFailed(
                f"{file.path} is not the file that was published. Delete it to download it again, "
                f"or replace it with {file.url}."
            )
    return {name: file.path for name, file in files.items()}


def _cut(annotated: AnnotatedSet, files: Files) -> MarkedCurves:
    cuts = list(annotated.cut(files))
    unmarked = np.full(len(cuts[0].marks), np.nan)
    groups = np.array([cut.group for cut in cuts])
    halves = int((groups % 2 == 1).sum()), int((groups % 2 == 0).sum())
    if halves != annotated.halves:
        raise RuntimeError(f"{annotated.name} has halves of {halves}, and not {annotated.halves}.")
    return MarkedCurves(
        values=np.array([cut.curve for cut in cuts], np.float32),
        marks=np.array([cut.marks for cut in cuts]),
        second_marks=np.array(
            [unmarked if c.second_marks is None else c.second_marks for c in cuts]
        ),
        groups=groups,
    )
