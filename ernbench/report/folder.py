"""Writes the report's folder, and leaves alone what is already up to date."""

import shutil
import warnings
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ernbench import records
from ernbench.outputs import OutputFolder
from ernbench.report.blocks import Picture, Section
from ernbench.report.published import read_published
from ernbench.support import InputError, inert

_MANIFEST = "manifest.json"
_DOCUMENTS = "report.html", "report.md", "report.tex", "report.txt", "results.csv"
_COUNTS = "n_train", "n_test", "length", "channels", "parameters", "tries"  # in results.csv


class Manifest(BaseModel, extra="forbid"):
    """What a report was made from, so that the next one can keep what still holds."""

    source: str | None  # a digest of the records
    files: dict[str, str]  # each file's name, with a digest of what it shows if it is a figure


def report_folder(
    out: Path, overwrite: bool = False, published: Path | None = None
) -> OutputFolder:
    """Where a report goes. Refuses at once if a file of the user's is in the way."""
    manifest = _read_manifest(out)
    listed = [_MANIFEST, *manifest.files] if manifest else []
    folder = OutputFolder(out, "report", overwrite, [published], inherited=listed)
    folder.check([_MANIFEST, *_DOCUMENTS])
    return folder


def write_report(
    runs: list[Path],
    out: Path,
    published: Path | None,
    reuse: bool,
    reference: str | None = None,
    overwrite: bool = False,
) -> str:
    """Returns the text for the terminal. With `reuse`, a report of the same records stands."""
    accuracies = read_published(published) if published else None
    if absent := [run for run in runs if not run.is_dir()]:
        raise InputError(f"There is no folder {absent[0]}.")
    folder = report_folder(out, overwrite, published)
    with folder.locked():
        loaded = [(run, record) for run in runs for record in records.load_run(run)]
        jobs = [(record.dataset, record.key, record.finished) for _, record in loaded]
        source = records.digest([accuracies, reference, jobs])
        before = _read_manifest(out) or Manifest(source=None, files={})
        intact = {name: before.files[name] for name in folder.owned(before.files)}
        if not (reuse and before.source == source and intact == before.files):
            with folder.writing() as scratch:
                files = _write(loaded, accuracies, reference, scratch, out, intact)
                manifest = Manifest(source=source, files=files)
                (scratch / _MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")
        return (out / "report.txt").read_text("utf-8")


def _read_manifest(out: Path) -> Manifest | None:
    try:
        return Manifest.model_validate_json((out / _MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        return None


def _write(
    loaded: list[tuple[Path, records.Record]],
    accuracies: Any,
    reference: str | None,
    scratch: Path,
    out: Path,
    intact: dict[str, str],
) -> dict[str, str]:
    """Write the report in `scratch`, and return its `Manifest.files`. Figures that are `intact` in
    `out` are taken from there if they still show the same."""
    from ernbench.report.contents import sections
    from ernbench.report.documents import render
    from ernbench.report.results import gather

    results = gather([record for _, record in loaded], reference)
    sketches = {}
    for run, record in loaded:
        path = record.sketch_path(run)
        if record.has_damaged_sketch(run):
            raise InputError(f"{path} is damaged. Run the suite again, or delete that file.")
        if path.exists():
            sketches[record.key] = path
    parts = sections(results, sketches, accuracies)
    files = _write_figures(parts, scratch, out, intact)
    parts = [section for section in parts if section.blocks]
    title = "ernbench: " + ", ".join(dict.fromkeys(record.suite for record in results.records))
    documents = render(title, parts, scratch / "figures")
    rows = results.rows.map(inert).astype(dict.fromkeys(_COUNTS, "Int64"))
    documents["results.csv"] = rows.to_csv(index=False, lineterminator="\n")
    for name, text in documents.items():
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).write_text(text, "utf-8")
    return files | dict.fromkeys(documents, "")


def _write_figures(
    parts: list[Section], scratch: Path, out: Path, intact: dict[str, str]
) -> dict[str, str]:
    """A picture that can be neither drawn nor reused is taken out of its section."""
    (scratch / "figures").mkdir()
    files: dict[str, str] = {}
    for section in parts:
        for picture in section.pictures:
            png, pdf = f"figures/{picture.name}.png", f"figures/{picture.name}.pdf"
            names = [name for name in (png, pdf) if intact.get(name) == picture.source]
            if picture.draw and names != [png, pdf]:
                names = [png, pdf]
                _draw(picture, [scratch / name for name in names])
            else:
                for name in names:
                    shutil.copy2(out / name, scratch / name)
            if png not in names:
                section.blocks.remove(picture)
            files |= dict.fromkeys(names, picture.source)
    return files


def _draw(picture: Picture, paths: list[Path]) -> None:
    from matplotlib import rc_context
    from matplotlib.text import Text

    assert picture.draw
    with warnings.catch_warnings(), rc_context({"pdf.fonttype": 42}):  # publishers refuse Type 3
        warnings.filterwarnings("ignore", "Glyph|Data has no positive|Attempting to set identical")
        figure = picture.draw()
        for text in figure.findobj(Text):
            if "$" in text.get_text() and "\\mathdefault" not in text.get_text():
                text.set_parse_math(False)  # a name with dollar signs is not mathematics
        for path in paths:
            figure.savefig(path, dpi=150 if picture.narrow else 90)
