"""How well the scores agree, and how good `elastic` is: `python benchmarks/accuracy.py [STUDY]`."""

from functools import partial
from pathlib import Path

from common import curves, main, marked, race  # isort: skip (it sets the thread counts)

import numpy as np
import pandas as pd
from scipy.stats import gmean

import ernbench
from ernbench import records
from ernbench.datasets.simulation import warped
from ernbench.geometry.ends import PINNED
from ernbench.geometry.warps import compose, resample
from ernbench.harness.data_specs import data_specs
from ernbench.harness.datasets import load_splits
from ernbench.harness.suite import load_suite
from ernbench.harness.tasks import tasks
from ernbench.report.results import gather
from ernbench.report.statistics import rank
from ernbench.scores.truth import warp_error

RESULTS = Path(__file__).resolve().parents[1] / "results"
LABEL_FREE = ["variance_ratio", "centred_ratio", "elastic_ratio", "warp_size", "drift", "roughness"]


def agreement() -> None:
    """Spearman's correlation with the landmark error, over the methods of the published runs."""
    stored = (records.load_run(RESULTS / run) for run in ("landmarks", "planted"))
    real, planted = (
        gather([r for r in run if r.budget == "shipped" or r.role == "control"]) for run in stored
    )
    complete = real.matrix("landmark_ratio").dropna().index
    table = pd.DataFrame(
        {
            score: rank(score, real.matrix(score).loc[complete], real.fields).means
            for score in ("landmark_ratio", *LABEL_FREE)
        }
    )
    table["warp_ratio"] = rank("warp_ratio", planted.matrix("warp_ratio")).means
    print(table.sort_values("landmark_ratio").round(3).to_string())
    for title, rows in (("all", table), ("no controls", table.drop(real.in_role("control")))):
        found = rows.round(9).corr("spearman").landmark_ratio.round(2).to_dict()
        print(f"{title}, {len(rows)} methods: {found}")
    rows = planted.rows.assign(ratio=planted.rows.warp_error / planted.rows.warp_error_before)
    by_mix = rows.pivot_table("ratio", "method", "mix", gmean).drop(real.in_role("control"))
    print(f"by mix: {by_mix.corrwith(table.landmark_ratio, method='spearman').round(2).to_dict()}")


def check() -> None:
    """`check` over the real error, and the share of true warps within 1.64 `timing_sd`, on the
    tasks of the published planted run."""
    suite = load_suite([f"suite={RESULTS / 'planted.yaml'}"])
    ratios, inside = {}, {}
    for data in data_specs(suite, download=True):
        for task in tasks(data, "joint", *load_splits(data)):
            scored = task.scored()
            result = ernbench.align(scored.curves)
            real = warp_error(scored.true_warps, result.warps) * (len(result.grid) - 1)
            ratios[data.name, task.mix] = result.check() / real
            reached = compose(scored.true_warps, result.warps).mean(axis=0)
            errors = np.abs(PINNED.to_template(scored.true_warps, reached) - result.warps)
            is_inside = errors * (len(result.grid) - 1) <= 1.64 * result.timing_sd
            inside[data.name, task.mix] = is_inside[:, 1:-1].mean()
    print(f"inside the 90% interval: {pd.Series(inside).unstack().mean().round(3).to_dict()}")
    table = pd.Series(ratios).unstack()
    print(table.round(2).to_string())
    print(f"by data set: {gmean(table, axis=1).round(2)}; by mix: {gmean(table).round(2)}")
    print(f"within a factor of two: {(np.abs(np.log2(table)) < 1).sum(axis=None)} of {table.size}")


def speed() -> None:
    """A whole alignment on one thread, beside DPA at its defaults."""
    sets = {name: marked(name, "reported")[0] for name in ("force", "ecg-ii-window", "gait-six")}
    sets |= {name: curves(name, "TEST") for name in ("ItalyPowerDemand", "GunPoint", "OSULeaf")}
    sets |= {
        "simulated": warped(1000, 64, 0, noise=0.02)[0],
        "long": warped(20, 2000, 0, noise=0.02)[0],
    }
    for name, X in sets.items():
        (elastic, dpa), _ = race(
            *(partial(ernbench.align, X, m, n_jobs=1) for m in ("elastic", "dpa"))
        )
        print(
            f"{name} {X.shape}: {elastic * 1e3:.1f} ms against {dpa * 1e3:.1f}, {elastic / dpa:.2f}"
        )


def growth() -> None:
    """The default method on 20 curves, at ten times the length and ten times the channels."""
    rng, rocks = np.random.default_rng(0), curves("Rock", "TEST", every_class=True)[:20]

    def channels(count: int) -> np.ndarray:
        waves = np.sin(warped(20, 200, 0)[0][:, None] * rng.uniform(1, 4, (count, 1)))
        return waves + rng.normal(0, 0.03, waves.shape)

    pairs = {
        "Rock, resampled": [resample(rocks, length) for length in (2_000, 20_000)],
        "clean": [warped(20, length, 0)[0] for length in (2_000, 20_000)],
        "noisy": [warped(20, length, 0, noise=0.03)[0] for length in (2_000, 20_000)],
        "channels": [channels(30), channels(300)],
    }
    for name, sets in pairs.items():
        (small, large), _ = race(*(partial(ernbench.align, X, n_jobs=1) for X in sets), rounds=2)
        print(f"{name}: {small:.3f} s and {large:.3f} s, {large / small:.1f}x")


if __name__ == "__main__":
    main(agreement, check, speed, growth)
