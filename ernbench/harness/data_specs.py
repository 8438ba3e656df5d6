"""Finds a suite's data sets, and describes each for its jobs."""

from functools import partial
from pathlib import Path

from ernbench.datasets import annotated, archive
from ernbench.harness.job import DataSpec
from ernbench.harness.suite import Dataset, Suite
from ernbench.records import digest
from ernbench.support import InputError, file_digest, unknown


def data_specs(suite: Suite, download: bool) -> list[DataSpec]:
    """One for each data set and resample. Every name is checked before anything is downloaded."""
    root = suite.data.expanduser()
    for name, dataset in suite.datasets.items():
        if dataset.landmarks and (dataset.simulate or not dataset.file):
            raise InputError(f"datasets.{name}: landmarks go with a file of your own curves.")
        if dataset.file or dataset.simulate or name in annotated.FIELDS or archive.find(name, root):
            continue
        known = [*archive.archive_names(), *archive.local_names(root)]
        if name not in known:
            raise unknown("data set", name, [*known, *annotated.FIELDS])
    specs = [_locate(suite, name, dataset, download) for name, dataset in suite.datasets.items()]
    return [
        spec.model_copy(update={"resample": resample})
        for spec in specs
        for resample in range(suite.resamples if _can_be_resampled(spec) else 1)
    ]


def _can_be_resampled(data: DataSpec) -> bool:
    """It needs two splits, and both must be fit to be scored."""
    has_two = "test" in data.files or (data.files and data.settings.holdout)
    is_marked_in_one = "test" in data.files and "landmarks" in data.files
    if is_marked_in_one or data.part != "reported":
        return False
    return bool(has_two or data.settings.simulate)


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
        values = simulated.n * simulated.length
        return spec(
            digest=digest([name, settings]), cost=100.0 * values * simulated.length, values=values
        )
    if shipped:
        path = annotated.path_of(name)
        size = path.stat().st_size
        return spec(digest=digest([file_digest(path), settings]), cost=1e4 * size, values=size / 2)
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
    every = [file for path in files.values() for file in members(path)]
    with every[0].open("rb") as file:
        file.seek(every[0].stat().st_size // 2)
        line = len(file.readline() + file.readline())  # about ten bytes a sample
    size = sum(path.stat().st_size for path in every)
    return spec(
        files={split: str(path.absolute()) for split, path in files.items()},
        digest=digest([[file_digest(path) for path in every], settings]),
        cost=line * size,
        values=size / 10,
    )


def members(path: Path) -> list[Path]:
    """A file, or the files of a folder."""
    return sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]


def _find(file: str, folders: list[Path], source: str) -> Path:
    for folder in folders:
        if (path := folder / Path(file).expanduser()).exists() and members(path):
            return path
    raise archive.Unavailable(f"Put {Path(file).name} in the data folder. {source}".strip())
