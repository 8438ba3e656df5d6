"""Finds a suite's data sets, and describes each for its jobs."""

from pathlib import Path
from typing import Any

from ernbench.datasets import annotated, archive
from ernbench.datasets.annotated import storage
from ernbench.datasets.annotated.definitions import AnnotatedSet
from ernbench.datasets.download import DownloadFailed, Unavailable
from ernbench.harness import draws
from ernbench.harness.job import DataSpec
from ernbench.harness.suite import Dataset, Suite
from ernbench.records import digest
from ernbench.support import InputError, file_digest, unknown

_BYTES_A_VALUE = 10  # in a text file, roughly


def data_specs(suite: Suite, download: bool) -> list[DataSpec]:
    """One for each data set and resample, or for each size and draw of an annotated set.

    Every name is checked before anything is downloaded.
    """
    _check_names(suite)
    offline = suite.offline or not download
    failures: dict[Any, Unavailable] = {}
    specs = []
    for name, dataset in suite.datasets.items():
        if name in annotated.SETS and not (dataset.file or dataset.simulate):
            specs += _of_an_annotated_set(suite, annotated.SETS[name], offline, failures)
            continue
        spec = _located(suite, name, offline)
        resamples = range(suite.resamples if _can_be_resampled(spec) else 1)
        specs += [spec.model_copy(update={"resample": resample}) for resample in resamples]
    return specs


def members(path: Path) -> list[Path]:
    """A file, or the files of a folder."""
    return sorted(filter(Path.is_file, path.iterdir())) if path.is_dir() else [path]


def _check_names(suite: Suite) -> None:
    root = suite.data.expanduser()
    for name, dataset in suite.datasets.items():
        if dataset.landmarks and (dataset.simulate or not dataset.file):
            raise InputError(f"datasets.{name}: landmarks go with a file of your own curves.")
        if dataset.file or dataset.simulate or name in annotated.SETS or archive.find(name, root):
            continue
        known = [*archive.archive_records(), *archive.local_names(root)]
        if name not in known:
            raise unknown("data set", name, [*known, *annotated.SETS])


def _can_be_resampled(data: DataSpec) -> bool:
    """It needs two splits, and both must be fit to be scored."""
    has_two = "test" in data.files or (data.files and data.settings.holdout)
    is_marked_in_one = "test" in data.files and "landmarks" in data.files
    if is_marked_in_one or data.part != "reported":
        return False
    return bool(has_two or data.settings.simulate)


def _spec(suite: Suite, listed_as: str, **facts: Any) -> DataSpec:
    dataset = suite.datasets[listed_as]
    usual = {
        "name": listed_as,
        "settings": dataset,
        "classes": "all" if suite.classes == "all" else dataset.label or "one",
        "field": dataset.field,
    }
    of_the_suite = suite.model_dump(include={"part", "planted", "also_planted"})
    return DataSpec.model_validate(usual | of_the_suite | facts)


def _decisive(suite: Suite, name: str) -> dict[str, Any]:
    """The settings that decide which curves a job gets."""
    dataset = suite.datasets[name]
    settings = dataset.model_dump(include={"simulate", "layout", "label_column", "holdout"})
    settings |= dataset.reading_options()
    return settings | suite.model_dump(include={"planted", "part"}, exclude_defaults=True)


def _lacking(error: Unavailable, root: Path) -> dict[str, Any]:
    """What a spec says of data that cannot be had. A record holds no absolute path."""
    problem = str(error).replace(str(root), "<data>") if root.is_absolute() else str(error)
    return {"problem": problem, "download_failed": isinstance(error, DownloadFailed)}


def _of_an_annotated_set(
    suite: Suite, marked: AnnotatedSet, offline: bool, failures: dict[Any, Unavailable]
) -> list[DataSpec]:
    """`failures` remembers the sources that could not be had, so that each is tried once."""
    root, name = suite.data.expanduser(), marked.name
    pairs = draws.sizes_and_draws(suite, marked)
    if not pairs:
        return []
    if marked.sources not in failures:
        try:
            path = storage.obtain(marked, root, offline)
        except Unavailable as error:
            failures[marked.sources] = error
    sizes = {size for size, _ in pairs}
    if marked.sources in failures:
        facts = dict.fromkeys(sizes, _lacking(failures[marked.sources], root))
    else:
        facts = {size: _of_the_cut(suite, marked, size, path) for size in sizes}
    return [
        _spec(
            suite,
            name,
            name=f"{name}-large" if size == "large" else name,
            annotated=name,
            field=suite.datasets[name].field or marked.field,
            size=size,
            resample=draw,
            disguise=suite.disguise,
            **facts[size],
        )
        for size, draw in pairs
    ]


def _of_the_cut(suite: Suite, marked: AnnotatedSet, size: str, path: Path) -> dict[str, Any]:
    """What a spec says of an annotated set that is on disk. Its name stands for its curves in the
    digest, since the cuts are frozen."""
    _, channels, length = storage.shape(path)
    values = min(draws.half(marked, suite.part), draws.most_curves(size)) * channels * length
    return {
        "files": {"annotated": str(path.absolute())},
        "digest": digest([marked.name, size, _decisive(suite, marked.name)]),
        "cost": 100.0 * values * length,
        "values": values,
    }


def _located(suite: Suite, name: str, offline: bool) -> DataSpec:
    dataset, root = suite.datasets[name], suite.data.expanduser()
    settings = _decisive(suite, name)
    if simulated := dataset.simulate:
        values = simulated.n * simulated.length
        cost = 100.0 * values * simulated.length
        return _spec(suite, name, digest=digest([name, settings]), cost=cost, values=values)
    try:
        files = _own_files(suite, dataset) if dataset.file else archive.obtain(name, root, offline)
    except Unavailable as error:
        return _spec(suite, name, **_lacking(error, root))
    every = [file for path in files.values() for file in members(path)]
    with every[0].open("rb") as file:
        file.seek(every[0].stat().st_size // 2)
        line = len(file.readline() + file.readline())  # which grows with a curve's length
    size = sum(path.stat().st_size for path in every)
    return _spec(
        suite,
        name,
        files={split: str(path.absolute()) for split, path in files.items()},
        digest=digest([[file_digest(path) for path in every], settings]),
        cost=line * size,
        values=size / _BYTES_A_VALUE,
    )


def _own_files(suite: Suite, dataset: Dataset) -> dict[str, Path]:
    named = {"train": dataset.file, "test": dataset.test_file, "landmarks": dataset.landmarks}
    folders = [Path(), suite.home, suite.data.expanduser()]
    return {role: _find(file, folders, dataset.source) for role, file in named.items() if file}


def _find(file: str, folders: list[Path], source: str) -> Path:
    for folder in folders:
        path = folder / Path(file).expanduser()
        if path.exists() and members(path):
            return path
    raise Unavailable(f"Put {Path(file).name} in the data folder. {source}".strip())
