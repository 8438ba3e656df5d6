"""Finds a suite's data sets, and describes each for its jobs."""

from functools import partial
from pathlib import Path

from ernbench.datasets import annotated, archive
from ernbench.harness.fingerprint import file_digest
from ernbench.harness.job import DataSpec
from ernbench.harness.suite import Dataset, Suite
from ernbench.records import digest
from ernbench.support import InputError, unknown


def data_specs(suite: Suite, download: bool) -> list[DataSpec]:
    """Every name is checked before anything is downloaded."""
    root = suite.data.expanduser()
    for name, dataset in suite.datasets.items():
        if dataset.landmarks and (dataset.simulate or not dataset.file):
            raise InputError(f"datasets.{name}: landmarks go with a file of your own curves.")
        if dataset.file or dataset.simulate or name in annotated.FIELDS or archive.find(name, root):
            continue
        if name not in (known := [*archive.archive_names(), *archive.local_names(root)]):
            raise unknown("data set", name, [*known, *annotated.FIELDS])
    return [_locate(suite, name, dataset, download) for name, dataset in suite.datasets.items()]


def _locate(suite: Suite, name: str, dataset: Dataset, download: bool) -> DataSpec:
    shipped = name in annotated.FIELDS and not (dataset.file or dataset.simulate)
    spec = partial(
        DataSpec,
        name=name,
        settings=dataset,
        classes="all" if suite.classes == "all" else dataset.label or "one",
        part=suite.part,
        planted=suite.planted,
        also_planted=suite.also_planted,
        field=dataset.field or (annotated.FIELDS[name] if shipped else ""),
    )
    settings = dataset.model_dump(include={"simulate", "layout", "label_column", "holdout"})
    settings |= dataset.reading_options()
    settings |= suite.model_dump(include={"planted", "part"}, exclude_defaults=True)
    if simulated := dataset.simulate:
        return spec(digest=digest(settings), cost=simulated.n * (10.0 * simulated.length) ** 2)
    if shipped:
        path = annotated.path_of(name)
        return spec(digest=digest([file_digest(path), settings]), cost=1e4 * path.stat().st_size)
    root = suite.data.expanduser()
    try:
        if dataset.file:
            named = {
                "train": dataset.file,
                "test": dataset.test_file,
                "landmarks": dataset.landmarks,
            }
            folders = [Path(), suite.home, root]
            files = {k: _find(file, folders, dataset.source) for k, file in named.items() if file}
        else:
            files = archive.obtain(name, root, suite.offline, download)
    except archive.Unavailable as error:
        failed = isinstance(error, archive.DownloadFailed)
        return spec(problem=str(error).replace(str(root), "<data>"), download_failed=failed)
    every = [own for path in files.values() for own in members(path)]
    with every[0].open("rb") as file:
        file.seek(every[0].stat().st_size // 2)
        line = len(file.readline() + file.readline())  # about ten bytes a sample
    return spec(
        files={split: str(path.absolute()) for split, path in files.items()},
        digest=digest([[file_digest(path) for path in every], settings]),
        cost=line * sum(path.stat().st_size for path in every),
    )


def members(path: Path) -> list[Path]:
    """A file, or the files of a folder."""
    return sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]


def _find(file: str, folders: list[Path], source: str) -> Path:
    for folder in folders:
        if (path := folder / Path(file).expanduser()).exists() and members(path):
            return path
    raise archive.Unavailable(f"Put {Path(file).name} in the data folder. {source}".strip())
