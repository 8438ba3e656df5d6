"""`segment` and `events` on real recordings, beside their peers: `python benchmarks/recordings.py`.

Settings were chosen on the recordings with odd numbers. Each table has all, and then the even ones.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any, NamedTuple

from common import main, race

# isort: split
import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.stats import gmean

import ernbench
from ernbench.datasets import annotated

EVENTS = {"gait": "heel strike", "ecg": "QRS peak", "heartsound": "R peak", "icg": "B point"}
EVENTS["birdsong"] = "middle"
BEFORE = 0.3  # the share of a heartbeat that an example has before its mark
EXAMPLES = 3  # drawn from each recording
DRAWS, MARKED, MOST_CURVES = 50, 10, 200
warnings.simplefilter("ignore")


class Case(NamedTuple):
    """One recording, in samples."""

    number: int
    values: np.ndarray  # (channels, samples)
    events: np.ndarray
    examples: np.ndarray  # (n, 2)
    neutral: np.ndarray  # (n, 2): broken-off motifs and a double stride, which count neither way


@cache
def cases(field: str) -> list[Case]:
    found = []
    for number in range(1, annotated.RECORDINGS[field][2] + 1):
        signal, marks = annotated.recording(field, number)
        marks = marks / signal.index[1]
        if "start" in marks:
            marks["middle"] = (marks.start + marks.stop) / 2
            usual = (marks.stop - marks.start).median()
            is_whole = marks.stop - marks.start < 1.5 * usual
            spans = np.c_[marks.start, marks.stop.fillna(marks.start + usual / 2)]
            events, parts = marks[EVENTS[field]][is_whole], (spans[is_whole], spans[~is_whole])
        else:
            events = marks[EVENTS[field]].to_numpy()
            waits = np.diff(events)
            spans = np.c_[
                events[1:-1] - BEFORE * waits[:-1], events[1:-1] + (1 - BEFORE) * waits[1:]
            ]
            is_whole = np.diff(spans)[:, 0] < 1.2 * np.median(waits)  # a beat may be unmarked
            parts = spans[is_whole], np.empty((0, 2))
        found.append(Case(number, signal.to_numpy().T, np.asarray(events), *parts))
    return found


def tally(case: Case, cycles: np.ndarray) -> np.ndarray:
    """The events in a right cycle, the cycles that count, and all events."""
    starts, stops = np.reshape(cycles, (-1, 2)).T[..., None]
    holds = (starts <= case.events) & (case.events < stops)
    middles, counts = (starts + stops)[:, 0] / 2, holds.sum(axis=1)
    is_neutral = ((starts < case.neutral[:, 1]) & (stops > case.neutral[:, 0])).any(axis=1)
    is_between = (middles > case.events[0]) & (middles < case.events[-1])
    counted = (counts > 0) | (is_between & ~is_neutral)
    return np.array([holds[counts == 1].any(axis=0).sum(), counted.sum(), len(case.events)])


def f1(tallies: Any) -> float:
    right, found, marked = np.reshape(tallies, (-1, 3)).sum(axis=0)
    return 2 * right / (found + marked)


def examples_of(case: Case) -> Iterator[tuple[int, int]]:
    rng = np.random.default_rng(case.number)
    yield from rng.choice(case.examples, EXAMPLES).round().astype(int).clip(0).tolist()


def ours(case: Case, example: Any = None) -> np.ndarray:
    cycles = ernbench.segment(case.values, example=example)
    return np.c_[cycles.starts, cycles.stops]


def for_a_peer(case: Case, example: Any) -> tuple[np.ndarray, np.ndarray, int]:
    """The recording and the example, with the care that `segment` takes: averaged down to about a
    hundred samples a cycle, high-passed and standardised. Last is the samples in each new one."""
    step = max((example[1] - example[0]) // 100, 1)
    values = uniform_filter1d(case.values, step)[:, ::step]
    first, last = np.array(example) // step
    values = values - uniform_filter1d(values, last - first)
    values /= values.std(axis=1, keepdims=True)
    return values, values[:, first:last], step


def by_dtaidistance(case: Case, example: Any) -> np.ndarray:
    """Its best matches in order, by subsequence DTW."""
    from dtaidistance.subsequence.dtw import subsequence_alignment

    values, query, step = for_a_peer(case, example)
    series = (np.ascontiguousarray(part.T.squeeze()) for part in (query, values))
    search, length = subsequence_alignment(*series, penalty=0.3, use_c=True), query.shape[1]
    limits = {"minlength": length // 2, "maxlength": 2 * length, "overlap": length // 4}
    matches = search.kbest_matches(2 * values.shape[1] // length, **limits)
    return step * np.array([match.segment for match in matches])


def by_stumpy(case: Case, example: Any) -> np.ndarray:
    """Its best matches in order, by z-normalised Euclidean distance."""
    import stumpy

    values, query, step = for_a_peer(case, example)
    stumpy.config.STUMPY_EXCL_ZONE_DENOM = 1.6
    starts = stumpy.match(query, values, max_distance=np.inf)[:, 1].astype(int)
    return step * np.c_[starts, starts + query.shape[1]]


def at_the_best_count(case: Case, ranked: np.ndarray) -> np.ndarray:
    """A peer does not say where to stop, so it is given the count that suits the marks best."""
    return max((tally(case, ranked[:k]) for k in range(1, len(ranked) + 1)), key=f1)


def cycles() -> None:
    """F1, pooled by field."""
    finders: dict[str, Callable[[Case], list[Any]]] = {
        "One example": lambda case: [tally(case, ours(case, e)) for e in examples_of(case)],
        "No example": lambda case: [tally(case, ours(case))],
    }
    for peer in by_dtaidistance, by_stumpy:
        finders[peer.__name__] = lambda case, peer=peer: [
            at_the_best_count(case, peer(case, example)) for example in examples_of(case)
        ]
    print("| Finder |", " | ".join(EVENTS), "|")
    for name, find in finders.items():
        cells = []
        for field in EVENTS:
            tallies = [find(case) for case in cases(field)]
            cells.append(f"{f1(tallies):.3f} ({f1(tallies[1::2]):.3f})")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def gait() -> None:
    """Mean absolute error in ms, with each stride in turn as the example and the only marks."""
    names = ["toe-off", "heel strike"]
    for channels in (slice(None), ["gyr_y"], ["acc_x"]):
        errors = []
        for number in 1, 2:
            walk, marks = annotated.recording("gait", number)
            marks = marks[marks.stop - marks.start < 1.5 * (marks.stop - marks.start).median()]
            for k, stride in marks.iterrows():
                strides = ernbench.segment(walk[channels], example=stride[["start", "stop"]])
                times = ernbench.align(strides).events(dict(stride[names])).times
                errors.append(np.abs(times - marks[names].drop(k).to_numpy()[:, None]).min(axis=1))
        errors = np.concatenate(errors)
        is_found = errors.max(axis=1) < 300
        means = errors.mean(axis=0).round(1), errors[is_found].mean(axis=0).round(1)
        print(channels, names, "all: {}; found: {};".format(*means), f"{is_found.mean():.1%} found")


def intervals() -> None:
    """Coverage of the 90% intervals, and their width over that of the method `none`'s."""
    by_field: dict[str, list[Any]] = {}
    for name, field in annotated.FIELDS.items():
        X, marks = annotated.load(name)
        rng = np.random.default_rng(0)
        rows = rng.permutation(len(X))[:MOST_CURVES]
        X, marks = X[rows], marks[rows] * (X.shape[2] - 1)
        marks = marks[:, np.isfinite(marks).sum(axis=0) >= 2 * MARKED]
        if not marks.size:
            continue
        results, found = [ernbench.align(X), ernbench.align(X, "none")], []
        for _ in range(DRAWS):
            order = np.where(np.isnan(marks), 2, rng.uniform(size=(len(X), 1)))
            is_given = order.argsort(axis=0).argsort(axis=0) < MARKED
            aligned, still = (r.events(np.where(is_given, marks, np.nan)) for r in results)
            is_held = ~is_given & np.isfinite(marks)
            covers = (aligned.low <= marks + 1e-9) & (marks - 1e-9 <= aligned.high)
            widths = [np.mean(e.high - e.low, axis=0, where=is_held) for e in (aligned, still)]
            found.append([covers.mean(axis=0, where=is_held), *widths])
        coverage, width, unaligned = np.mean(found, axis=0)
        by_field.setdefault(field, []).append([coverage.mean(), gmean(width / unaligned)])
    table = {f: (np.mean(v, axis=0)[0], gmean(np.array(v)[:, 1])) for f, v in by_field.items()}
    for field, (coverage, ratio) in table.items():
        print(f"| {field} | {coverage:.1%} | {ratio:.2f} |")
    coverages, ratios = np.transpose(list(table.values()))
    print(f"| All | {coverages.mean():.1%} | {gmean(ratios):.3f} |")


def qt() -> None:
    """Mean absolute error of the QT interval in ms, and that of the marked beats' median QT."""
    names, errors = ["QRS onset", "T end"], []
    for number in range(1, 201):
        ecg, marks = annotated.recording("ecg", number)
        marks, beats = marks.dropna()[names], ernbench.segment(ecg)
        inside = (beats.starts[:, None] <= marks[names[0]].to_numpy()) & (
            marks[names[1]].to_numpy() <= beats.stops[:, None]
        )
        rows, kept = np.nonzero(
            inside & (inside.sum(axis=0) == 1) & (inside.sum(axis=1) == 1)[:, None]
        )
        if len(rows) > 3:
            given = np.full((len(beats), 2), np.nan)
            given[rows[:3]] = marks.to_numpy()[kept[:3]]
            found = ernbench.align(beats).events(given).times[rows[3:]]
            truth = np.diff(marks.to_numpy()[kept])[:, 0]
            errors.append(
                np.abs([np.diff(found)[:, 0] - truth[3:], np.median(truth[:3]) - truth[3:]])
            )
    print(
        f"Three marked beats of the same person, {len(errors)} people:",
        np.hstack(errors).mean(axis=1).round(1),
    )

    X, marks = annotated.load("ecg-at-r", "reported")
    result, marks, errors = ernbench.align(X, t=np.linspace(0, 800, X.shape[2])), 800 * marks, []
    for seed in range(DRAWS):
        is_given = np.random.default_rng(seed).permutation(len(X)) < MARKED
        events = result.events(np.where(is_given[:, None], marks, np.nan))
        found, truth = events.between(*events.names), np.diff(marks)
        misses = (
            found.times - truth,
            np.median(truth[is_given]) - truth,
            (found.high - found.low) / 2,
        )
        errors.append(np.abs(misses)[:, ~is_given].mean(axis=(1, 2)))
    print(
        "Ten marked beats among all people's, and the interval's ±:",
        np.mean(errors, axis=0).round(1),
    )


def speed() -> None:
    """Seconds to find a beat of 200 samples in a million: a real ECG, repeated with noise."""
    import stumpy
    from dtaidistance.subsequence.dtw import subsequence_alignment

    lead = annotated.recording("ecg", 2)[0].to_numpy()[::2, 0]
    peak = int(annotated.recording("ecg", 2)[1]["QRS peak"][2] / 4)
    pattern = lead[peak - 70 : peak + 130].copy()
    long = np.resize(lead, 1_000_000) + np.random.default_rng(0).normal(0, 0.01, 1_000_000)
    entrants = {
        "segment, with the pattern": partial(ernbench.segment, long, pattern=pattern),
        "segment, with nothing": partial(ernbench.segment, long),
        "dtaidistance, the table alone": lambda: subsequence_alignment(
            pattern, long, use_c=True
        ).matching_function(),
        "stumpy, the distances alone": partial(stumpy.mass, pattern, long),
        "stumpy, the matches": partial(stumpy.match, pattern, long),
    }
    seconds, results = race(*entrants.values(), rounds=3)
    for name, time, result in zip(entrants, seconds, results, strict=True):
        print(f"| {name} | {time:.2f} | {len(result):,} |")


if __name__ == "__main__":
    main(cycles, gait, intervals, qt, speed)
