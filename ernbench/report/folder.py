"""Writes the report's folder, and leaves alone what is already up to date."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel

from ernbench import records
from ernbench.report.blocks import Picture
from ernbench.report.published import read_published
from ernbench.support import InputError, inert, not_ours, replacing

_MANIFEST = "manifest.json"
_DOCUMENTS = "report.html", "report.md", "report.tex", "report.txt", "results.csv"


class Manifest(BaseModel, extra="forbid"):
    source: str | None  # a digest of the records; None while the report is being written
    files: dict[str, str]


def write_report(
    runs: list[Path], out: Path, published: Path | None, reuse: bool, reference: str | None = None
) -> str:
    """Returns the text for the terminal. With `reuse`, a report of the same records stands."""
    theirs = read_published(published) if published else None
    if absent := [run for run in runs if not run.is_dir()]:
        raise InputError(f"There is no folder {absent[0]}.")
    out.mkdir(parents=True, exist_ok=True)
    with FileLock(out / ".lock"):
        loaded = [(run, record) for run in runs for record in records.load_run(run)]
        source = records.digest(
            [theirs, reference, [(r.dataset, r.key, r.finished) for _, r in loaded]]
        )
        before = own_files(out)
        intact = all((out / name).exists() for name in before.files)
        if not (reuse and intact and before.source == source):
            files = _write(loaded, out, theirs, reference, before.files)
            for name in set(before.files) - set(files):  # only what an earlier report wrote
                if (out / name).resolve().is_relative_to(out.resolve()):
                    (out / name).unlink(missing_ok=True)
            _store(out / _MANIFEST, Manifest(source=source, files=files).model_dump_json(indent=1))
        return (out / "report.txt").read_text("utf-8")


def own_files(out: Path, wanted: Iterable[str] = _DOCUMENTS) -> Manifest:
    """What earlier reports wrote here. Refuses if one of `wanted` is someone else's file."""
    try:
        before = Manifest.model_validate_json((out / _MANIFEST).read_bytes())
    except FileNotFoundError:
        before = Manifest(source=None, files={})
    except ValueError:
        raise not_ours(out / _MANIFEST) from None
    for name in wanted:
        if name not in before.files and (out / name).exists():
            raise not_ours(out / name)
    return before


def _write(
    loaded: list[tuple[Path, records.Record]],
    out: Path,
    theirs: Any,
    reference: str | None,
    before: dict[str, str],
) -> dict[str, str]:
    """Returns each file's name, with a digest of what it shows if it is a figure."""
    from ernbench.report.contents import sections
    from ernbench.report.documents import render
    from ernbench.report.results import gather

    results = gather([record for _, record in loaded], reference)
    if damaged := [r.sketch_path(run) for run, r in loaded if r.has_damaged_sketch(run)]:
        raise InputError(f"{damaged[0]} is damaged. Run the suite again, or delete that file.")
    sketches = {r.key: path for run, r in loaded if (path := r.sketch_path(run)).exists()}
    parts = sections(results, sketches, theirs)
    wanted = [*_DOCUMENTS, *(f"tables/{table.name}.tex" for s in parts for table in s.tables)]
    wanted += [name for s in parts for own in s.pictures if own.draw for name in _names(own)]
    claimed = dict.fromkeys(wanted, "") | own_files(out, wanted).files  # in case this is cut short
    _store(out / _MANIFEST, Manifest(source=None, files=claimed).model_dump_json(indent=1))
    files: dict[str, str] = {}
    for section in parts:
        for picture in section.pictures:
            names = _names(picture)
            fresh = [n for n in names if before.get(n) == picture.source and (out / n).exists()]
            if picture.draw and fresh != names:
                _draw(picture, [out / name for name in names])
                fresh = names
            if names[0] not in fresh:
                section.blocks.remove(picture)
            files |= dict.fromkeys(fresh, picture.source)
    parts = [section for section in parts if section.blocks]
    title = "ernbench: " + ", ".join(dict.fromkeys(record.suite for record in results.records))
    documents = render(title, parts, out / "figures")
    rows = results.rows.map(inert)
    counts = dict.fromkeys(
        ("n_train", "n_test", "length", "channels", "parameters", "tries"), "Int64"
    )
    documents["results.csv"] = rows.astype(counts).to_csv(index=False, lineterminator="\n")
    for name, text in documents.items():
        _store(out / name, text)
    return files | dict.fromkeys(documents, "")


def _names(picture: Picture) -> list[str]:
    return [f"figures/{picture.name}.{kind}" for kind in ("png", "pdf")]


def _draw(picture: Picture, paths: list[Path]) -> None:
    from matplotlib import rc_context
    from matplotlib.text import Text

    assert picture.draw
    paths[0].parent.mkdir(exist_ok=True)
    with warnings.catch_warnings(), rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3
        warnings.filterwarnings("ignore", "Glyph|Data has no positive|Attempting to set identical")
        figure = picture.draw()
        for text in figure.findobj(Text):
            if "$" in text.get_text() and "\\mathdefault" not in text.get_text():
                text.set_parse_math(False)  # a name with dollar signs is not mathematics
        for path in paths:
            with replacing(path) as temporary:
                figure.savefig(temporary, format=path.suffix[1:], dpi=150 if picture.narrow else 90)


def _store(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_text(text, "utf-8")
