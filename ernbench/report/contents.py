"""What a report says, section by section."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from math import ceil
from pathlib import Path

import numpy as np

from ernbench.plots import panels
from ernbench.records import FAILURES, Record, digest, file_name
from ernbench.report import comparison, figures, tables
from ernbench.report.blocks import ABOUT_PINCHING, Block, Picture, ReportTable, Section
from ernbench.report.merging import budget_text, budgets, machine
from ernbench.report.published import PublishedAccuracy
from ernbench.report.results import Results
from ernbench.report.scaling import scaling
from ernbench.report.settings import settings, sweeps
from ernbench.report.statistics import groups
from ernbench.support import counted, listing

_MOST_BARS = 12  # data sets in the bar chart
_MOST_COLOURS = 16  # methods in the bar chart
_OPEN_CURVES = 2  # data sets whose first figure of curves is not folded away
_HELD_CURVES = 12  # figures of curves that the page embeds; it links to the rest
_ROWS_A_FIGURE = 9  # more would not fit a page, and a PDF's memory grows with their square
_PROTOCOLS = {
    "inductive": "inductive (fit on the training split, score the test split)",
    "joint": "joint (fit on the very curves that are scored)",
}
_TUNING = (
    " Settings were chosen on each data set without its scored curves' truth: for aligning, on "
    "development curves with landmarks, or on known warps of training curves; for accuracy, by "
    "cross-validation on the training split."
)
_DRAWS = (
    " A small set is a draw of up to 30 curves from one half of an annotated set, and a large one "
    "has up to 1,000. The two are ranked apart, and a draw counts as a split."
)
_SCORES = (
    "Methods are ranked only on scores with a ground truth: the error at landmarks that they never "
    "saw, the error against known warps, and accuracy. Variance is the paper's score, and one warp "
    "common to all curves can lower it without aligning anything. Centred variance is taken after "
    "removing the mean warp, and pinching each curve still lowers it. Elastic variance, DPA's "
    "objective, cannot be lowered by pinching, but rewards matching noise. Warp size and drift are "
    "the phase distances of the warps and of their mean, in radians."
)


def sections(
    results: Results,
    sketches: dict[str, Path],
    published: dict[str, dict[str, PublishedAccuracy]] | None,
) -> list[Section]:
    """`sketches` holds the file of each record's curves, by its key."""
    terms = _terms(results)
    answers: list[Section] = []
    tests: list[Block] = []
    variances = []
    for part in results.apart:
        compared = groups(part)
        part_terms = _terms(part)
        for group in compared:
            suffix = f"-{len(answers) + 1}" if answers else ""
            widest = max(compared, key=lambda candidate: len(candidate.methods))
            is_shown = group.is_main or group is compared[0] or group is widest
            answers.append(comparison.answer(part, group, suffix, part_terms, folded=not is_shown))
            tests += comparison.evidence(part, group, suffix)
            if group.rankings:  # or else they are its summary
                variances.append(comparison.variances(part, group, suffix, part_terms))
    logs = {
        f"{r.dataset}, {r.method}, split {r.resample}, seed {r.seed}: {r.status}": r.log
        for r in results.records
        if r.status in FAILURES and r.log
    }
    has_landmarks = bool(results.cells.landmark_error.notna().any())
    quality, times = tables.quality(results, terms), tables.timing(results, terms)
    if has_landmarks:  # a line for each data set and method would bury the ranking
        quality, *times = (replace(table, terminal=False) for table in (quality, *times))
    ordered = [
        *answers,
        comparison.by_budget(results),
        scaling(results),
        Section("Which nuisance hurts which method", [*tables.by_mix(results, terms)]),
        Section("Variance", [quality, *_bars(results)], folded=has_landmarks),
        Section("Curves", _curve_pictures(results, sketches)),
        Section(
            "Scores by data set", [*_by_dataset(results, terms, published), *variances], folded=True
        ),
        Section("Times", [*times], folded=True),
        Section("Pairwise tests", tests, folded=True),
        Section("Settings", [settings(results), *sweeps(results)], folded=True),
        Section("Gaps", [*tables.gaps(results)], logs, folded=bool(answers)),
        Section("Protocol", [_protocol(results, terms), _SCORES], folded=True),
    ]
    if notes := _notes(results):
        ordered.insert(0, Section("Warps that were made elsewhere", [*notes], terminal=True))
    return sorted(ordered, key=lambda section: section.folded)


def _bars(results: Results) -> list[Picture]:
    cells = results.cells[["variance_ratio", "variance_ratio_sd"]].dropna(subset="variance_ratio")
    n_datasets = len(cells.index.unique("dataset"))
    if not 0 < n_datasets <= _MOST_BARS or len(results.methods) > _MOST_COLOURS:
        return []
    caption = (
        "The paper's score, uncentred, over the unaligned. A whisker is the standard deviation "
        "over seeds and resamples."
    )
    return [figures.picture("variance", caption, figures.bars, cells, methods=results.palette)]


def _by_dataset(
    results: Results, terms: str, published: dict[str, dict[str, PublishedAccuracy]] | None
) -> list[ReportTable]:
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
    score_tables = []
    for score, caption in captions.items():
        if score == "accuracy":
            score_tables += tables.matrix(results, score, caption, published)
            score_tables += tables.beside_published(results)
        else:
            score_tables += tables.matrix(results, score, caption)
    return score_tables


def _terms(results: Results) -> str:
    """The settings that are printed with every table."""
    protocols = set(results.rows.protocol)
    protocol = "inductive unless marked joint" if len(protocols) > 1 else protocols.pop()
    bandwidths = {str(r.params.get("smoothing", "the method's own")) for r in results.records}
    smoothing = " or ".join(sorted(bandwidths))
    if any("smoothing" in record.chosen | record.tuned for record in results.records):
        smoothing += ", unless tuned"
    terms = f"Protocol: {protocol}. Smoothing: {smoothing}."
    levels = budgets(results.records)
    if levels != [1]:
        terms += f" Budget: {' or '.join(map(budget_text, levels))}."
    if any(record.part == "development" for record in results.records):
        terms += " Development data, on which settings may have been chosen."
    return terms


def _planting(results: Results, terms: str) -> str:
    """Where the warp error comes from."""
    mixes = [mix for mix in results.rows.mix.dropna().unique() if mix]
    if not mixes:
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
    timeouts = [record.timeout for record in records]
    shortest, longest = f"{min(timeouts):g}", f"{max(timeouts):g}"
    limit = shortest if shortest == longest else f"{shortest} to {longest}"
    outcomes = ", ".join(f"{count} {status}" for status, count in statuses.most_common())
    _, _, terms_after_protocol = terms.partition(". ")
    protocols = [_PROTOCOLS[name] for name in sorted(set(results.rows.protocol))]
    text = (
        f"The benchmark covers {counted(len(results.methods), 'method')} and "
        f"{counted(len(results.datasets), 'data set')}, with up to "
        f"{counted(len({r.seed for r in records}), 'seed')} and "
        f"{counted(len({r.resample for r in records}), 'split')}; a method with no randomness has "
        "one seed, and ± is the standard deviation over seeds and splits. "
        f"The protocol is {' or '.join(protocols)}. Data is "
        f"scored as it is stored. {terms_after_protocol} Of {counted(len(records), 'job')}: "
        f"{outcomes}. The time limit was {limit} s "
        "a job. Classes, seeds and splits are reduced to one figure a data set before any ranking "
        "or test. Where any of them has no result for a method, that data set is left out of the "
        "means and tests of all methods compared with it, and is named."
    )
    partly = cells[(cells.status == "ok") & (cells.defined < cells.tasks)]
    if undefined := partly.index.unique("dataset").tolist():
        text += (
            " A class with no variance to remove, such as one of a single curve, has no ratio and "
            f"is left out of its data set's figure; this affects {listing(undefined)}."
        )
    if any(record.validation or record.tuned for record in records):
        text += _TUNING
    if any(record.budget == "shipped" for record in records):
        text += " Shipped settings are the best of four tries on ernbench's development set."
    if any(record.size for record in records):
        text += _DRAWS
    if results.unshared:
        text += (
            f" On {listing(results.unshared)}, only the splits that all methods ran are counted."
        )
    if results.superseded:
        text += f" {counted(results.superseded, 'record')} gave way to later runs of changed code."
    if machines := sorted({machine(record) for record in records} - {""}):
        libraries = (f"{name} {' or '.join(sorted(used))}" for name, used in versions.items())
        text += f" Hardware: {'; '.join(machines)}. Versions: {', '.join(libraries)}."
    return text


def _curve_pictures(results: Results, sketches: dict[str, Path]) -> list[Block]:
    """For each data set, five panels for each method, from its first seed."""
    chosen: dict[str, dict[str, Record]] = defaultdict(dict)
    for record in results.records:
        if record.status == "ok" and record.role != "control" and not record.resample:
            chosen[record.dataset].setdefault(record.method, record)
    pictures: list[Block] = []
    for k, (dataset, by_method) in enumerate(chosen.items()):
        jobs = sorted(by_method.values(), key=lambda job: job.method not in results.references)
        channels = min(jobs[0].rows[0].channels, panels.MAX_CHANNELS)
        count = ceil(len(jobs) / max(_ROWS_A_FIGURE // channels, 1))
        for part, rows in enumerate(np.array_split(np.arange(len(jobs)), count)):
            part_jobs = [jobs[row] for row in rows]
            drawn = _curve_picture(dataset, part_jobs, sketches, part)
            title = f"{dataset}: {listing([job.method for job in part_jobs], most=_ROWS_A_FIGURE)}"
            folded = title if k >= _OPEN_CURVES or part > 0 else ""
            pictures.append(replace(drawn, folded=folded, linked=len(pictures) >= _HELD_CURVES))
    return pictures


def _curve_picture(
    dataset: str, jobs: list[Record], sketches: dict[str, Path], part: int
) -> Picture:
    files = {job.method: sketches[job.key] for job in jobs if job.key in sketches}
    return Picture(
        f"curves{part + 1 if part else ''}-{file_name(dataset)}",
        f"{dataset}: up to {panels.MAX_CURVES} curves; means and bands are of them all.",
        partial(_draw_curves, dataset, files) if files else None,
        digest(sorted((job.method, job.key) for job in jobs)),
    )


def _draw_curves(dataset: str, files: dict[str, Path]) -> object:
    rows = {}
    for method, path in files.items():
        with np.load(path) as arrays:
            label = str(arrays["label"])
            for split, sketch in sorted(panels.unpack(arrays).items(), reverse=True):
                rows[method if split == "test" else f"{method}\n({split})"] = sketch
    return panels.five_panels(rows, f"{dataset}, class {label}".replace(", class all", ""))
