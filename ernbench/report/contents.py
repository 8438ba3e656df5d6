"""What a report says, section by section."""

from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np

from ernbench.plots import panels
from ernbench.records import FAILURES, Record, digest, file_name
from ernbench.report import comparison, figures, tables
from ernbench.report.blocks import ABOUT_PINCHING, Picture, Section
from ernbench.report.published import Figure
from ernbench.report.results import Results, machine
from ernbench.report.statistics import groups
from ernbench.support import counted, listing

_MOST_BARS = 12
_PROTOCOLS = {
    "inductive": "inductive (fit on the training split, score the test split)",
    "joint": "joint (fit on the very curves that are scored)",
}
_SCORES = (
    "Methods are ranked only on scores with a ground truth: the error at landmarks that they never "
    "saw, the error against known warps, and accuracy. Variance is the paper's score, and one warp "
    "common to all curves can lower it without aligning anything. Centred variance is taken after "
    "removing the mean warp, and pinching each curve still lowers it. Elastic variance, DPA's "
    "objective, cannot be lowered by pinching, but rewards matching noise. Warp size and drift are "
    "the phase distances of the warps and of their mean, in radians."
)


def sections(
    results: Results, sketches: dict[str, Path], published: dict[str, dict[str, Figure]] | None
) -> list[Section]:
    """`sketches` holds the file of each record's curves, by its key."""
    terms = _terms(results)
    found = [Section("Protocol", [_protocol(results, terms), _SCORES])]
    for k, group in enumerate(groups(results), 1):
        found.append(comparison.compare(results, group, f"-{k}" * (k > 1), terms))
    ratio = "over the unaligned; several classes or mixes give their geometric mean."
    captions = {
        "landmark_ratio": f"Landmark error {ratio} {terms}",
        "warp_ratio": f"Warp error {ratio} {_planting(results, terms)}",
        "accuracy": "Nearest-centroid accuracy on the test split, always fitted and tuned on the "
        "training split alone.",
        "centred_ratio": f"Centred variance {ratio} {ABOUT_PINCHING} {terms}",
        "elastic_ratio": f"Elastic variance {ratio} {terms}",
        "uncentred_warp_error": "Error against the true warps as ernbench 0.1.0 measured it, "
        f"without centring. A constant warp wins it, so it is not ranked. {terms}",
    }
    by_dataset = Section("By data set", _notes(results))
    by_dataset.tables.extend([tables.quality(results, terms), *tables.timing(results, terms)])
    for score, caption in captions.items():
        theirs = published if score == "accuracy" else None
        by_dataset.tables.extend(tables.matrix(results, score, caption, theirs))
    by_dataset.tables.extend(tables.by_mix(results, terms))
    ratios = results.matrix("variance_ratio").dropna(how="all").dropna(axis=1, how="all")
    if 0 < len(ratios) <= _MOST_BARS:
        caption = "The paper's score, uncentred, over the unaligned."
        by_dataset.pictures.append(
            comparison.picture("variance", caption, figures.bars, ratios, methods=results.methods)
        )
    logs = {
        f"{r.dataset}, {r.method}, seed {r.seed}: {r.status}": r.log
        for r in results.records
        if r.status in FAILURES and r.log
    }
    gaps = Section("Gaps", tables=tables.gaps(results), logs=logs)
    curves = Section("Curves", pictures=_curve_pictures(results, sketches))
    settings = Section("Settings", tables=[tables.settings(results)])
    return [*found, by_dataset, *comparison.scaling(results), settings, gaps, curves]


def _terms(results: Results) -> str:
    """The settings that are printed with every table."""
    protocols = set(results.rows.protocol)
    protocol = "inductive unless marked joint" if len(protocols) > 1 else protocols.pop()
    own = (str(record.params.get("smoothing", "the method's own")) for record in results.records)
    smoothing = sorted(set(own))
    terms = f"Protocol: {protocol}. Smoothing: {' or '.join(smoothing)}."
    if any(record.part == "development" for record in results.records):
        terms += " Development data, on which settings may have been chosen."
    return terms


def _planting(results: Results, terms: str) -> str:
    """Where the warp error comes from."""
    if not (mixes := [mix for mix in results.rows.mix.dropna().unique() if mix]):
        return terms
    return (
        f"Known warps are planted on copies of a real curve of each class ({', '.join(mixes)}), "
        "and each method is fitted on those copies. Where a suite also scores real curves, methods "
        "have smoothing=auto on the copies unless their entry sets another."
    )


def _notes(results: Results) -> list[str]:
    """What a job noticed about warps that were made elsewhere."""
    notes = {
        (r.method, r.dataset): row.details["note"]
        for r in results.records
        for row in r.rows
        if "note" in row.details
    }
    return [f"{method} on {dataset}: {note}" for (method, dataset), note in notes.items()]


def _protocol(results: Results, terms: str) -> str:
    """A paragraph to quote in a paper."""
    records, cells = results.records, results.cells
    statuses = Counter(record.status for record in records)
    versions = defaultdict(set)
    for record in records:
        for name, version in record.versions.items():
            versions[name].add(version)
    protocols = [_PROTOCOLS[name] for name in sorted(set(results.rows.protocol))]
    text = (
        f"The benchmark covers {counted(len(results.methods), 'method')} and "
        f"{counted(len(results.datasets), 'data set')}, with up to "
        f"{counted(cells.seeds.max(), 'seed')}; a method with no randomness runs once, and ± is "
        f"the standard deviation over seeds. The protocol is {' or '.join(protocols)}. Data is "
        f"scored as it is stored. {terms.partition('. ')[2]} Of {counted(len(records), 'job')}: "
        f"{', '.join(f'{count} {status}' for status, count in statuses.most_common())}. The time "
        f"limit was {' or '.join(f'{t:g}' for t in sorted({r.timeout for r in records}))} s a job. "
        "Classes and seeds are reduced to one figure a data set before any ranking or test. Where "
        "any class or seed of a method has no result, that data set is left out of the means and "
        "tests of all methods compared with it, and is named."
    )
    partly = cells[(cells.status == "ok") & (cells.defined < cells.tasks)]
    if undefined := partly.index.unique("dataset").tolist():
        text += (
            " A class with no variance to remove, such as one of a single curve, has no ratio and "
            f"is left out of its data set's figure; this affects {listing(undefined)}."
        )
    if results.superseded:
        text += f" {counted(results.superseded, 'record')} gave way to later runs of changed code."
    if machines := sorted({machine(record) for record in records} - {""}):
        libraries = (f"{name} {' or '.join(sorted(own))}" for name, own in versions.items())
        text += f" Hardware: {'; '.join(machines)}. Versions: {', '.join(libraries)}."
    return text


def _curve_pictures(results: Results, sketches: dict[str, Path]) -> list[Picture]:
    """For each data set, five panels for each method, from its first seed."""
    chosen: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in results.records:
        if record.status == "ok" and record.role != "control":
            chosen[record.dataset].setdefault(record.method, record)
    pictures = []
    for dataset, own in chosen.items():
        files = {method: sketches[r.key] for method, r in own.items() if r.key in sketches}
        draw = partial(_draw_curves, dataset, files) if files else None
        source = digest(sorted((method, record.key) for method, record in own.items()))
        caption = f"{dataset}: up to {panels.MAX_CURVES} curves; means and bands are of them all."
        pictures.append(Picture(f"curves-{file_name(dataset)}", caption, draw, source))
    return pictures


def _draw_curves(dataset: str, files: dict[str, Path]) -> object:
    rows = {}
    for method, path in files.items():
        with np.load(path) as arrays:
            label = str(arrays["label"])
            for split, sketch in sorted(panels.unpack(arrays).items(), reverse=True):
                rows[method if split == "test" else f"{method}\n({split})"] = sketch
    return panels.five_panels(rows, f"{dataset}, class {label}".replace(", class all", ""))
