"""Draws docs/elastic.png: `python benchmarks/picture.py`."""

import warnings
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import ernbench

BLUE, ORANGE = "#0072b2", "#d55e00"


def draw() -> Figure:
    """Thirty simulated curves, of which the first has a gap that hides a peak."""
    rng, t = np.random.default_rng(3), np.arange(160.0)
    sizes = rng.normal(0, [6, 3, 2], (30, 3))
    sizes[0] = -9, 5, 2
    sizes -= sizes.mean(axis=0)
    shifts = sizes @ np.sin(np.pi * np.outer([1, 2, 3], t / t[-1]))
    places = np.array([np.interp(t, t + shift, t) for shift in shifts])
    peaks = np.exp(-(((places[..., None] - [25, 55, 90, 130]) / 7) ** 2))
    X = (peaks * [0.7, 1, 0.8, 0.6] * rng.lognormal(0, 0.15, (30, 1, 4))).sum(axis=2)
    X += rng.normal(0, 0.04, X.shape)
    X[0, 62:100] = np.nan
    with warnings.catch_warnings(action="ignore"):
        result = ernbench.align(X)
    times, sd = result.warp_times[0], result.timing_sd
    assert sd is not None

    figure = Figure((10, 3.2), layout="constrained")
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    left.plot(t, result.template + 1.4, color="black")
    left.plot(t, X[0], ".", color=BLUE, markersize=4)
    for j in np.flatnonzero(result.observed[0])[::4]:
        heights = [np.interp(times[j], t, X[0]), result.template[j] + 1.4]
        left.plot([times[j], t[j]], heights, color="0.75", linewidth=0.6, zorder=0)
    left.set(title="Each sample is explained by a point of the template", xlabel="time")
    left.set_yticks([0, 1.4], ["a curve", "template"])
    low, high = times - t + np.outer([-1.64, 1.64], sd[0])
    right.fill_between(t, low, high, color=BLUE, alpha=0.2, linewidth=0, label="90% interval")
    right.plot(t, times - t, color=BLUE, label="found")
    right.plot(t, shifts[0], "--", color=ORANGE, label="true")
    right.set(title="Its warp is least sure in the gap", xlabel="template's time", ylabel="delay")
    right.legend(frameon=False)
    return figure


if __name__ == "__main__":
    draw().savefig(Path(__file__).resolve().parents[1] / "docs/elastic.png", dpi=110)
