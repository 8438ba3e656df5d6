"""Writes what a release stores: `python tests/released/write.py tests/released/VERSION`.

Run it once, with that release's code, and commit the folder. Never write a folder again:
`test_released.py` holds every later version to what is in it.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import ernbench

ROOT = Path(ernbench.__file__).parents[1]
SUITE = """
datasets:
  ItalyPowerDemand:
  twin: {simulate: {shape: twin, n: 6, length: 24, noise: 0.02}}
  wave: {simulate: {shape: wave, n: 6, length: 24, noise: 0.02}}
  Yoga:
methods:
  none:
  elastic:
  dpa: {penalty: [0, 4]}
  ern: {epochs: 3, datasets: [twin, wave]}
  srvfregnet: {datasets: [twin]}
also_planted: rough-all
classify: true
classes: all
seeds: 2
offline: true
data: nowhere
threads: 1
"""
BRIEF = {"epochs": 3}
TINY_DTAN = {"epochs": 3, "cells": 4, "recurrences": 2, "lr": 0.01}
PEAKS = np.array([0.25, 0.5, 0.75])


def shape(t):
    return np.exp(-(((t[..., None] - PEAKS) / 0.06) ** 2)) @ [1.0, 0.6, 1.4]


def sample(form, length, seed):
    """Twelve curves as keywords of `fit`, and when each has its peaks, in its own time units."""
    rng, t = np.random.default_rng(seed), np.linspace(0, 1, length)
    t = t**1.3 if form == "uneven" else t
    powers = rng.uniform(0.8, 1.25, (12, 1))
    X = shape(t**powers) + rng.normal(0, 0.02, (12, length))
    peaks = PEAKS ** (1 / powers) * (length - 1)
    if form == "cut":
        stop = round(0.65 * length)
        X[::3, stop:], peaks[::3, -1] = np.nan, np.nan
    if form == "rotated":
        turns = rng.integers(length, size=12)
        X = np.array([np.roll(curve, turn) for curve, turn in zip(X, turns, strict=True)])
        peaks = (peaks + turns[:, None]) % length
    if form == "uneven":
        return {"X": np.stack([X, 100 * X**2], axis=1), "t": t * (length - 1)}, peaks
    return {"X": X} | ({"landmarks": peaks[:, :2]} if form == "marked" else {}), peaks


def cases():
    """By name: the method, its options, and the form of its curves."""
    template = shape(np.linspace(0, 1, 64))
    return {
        "elastic": ("elastic", {}, "plain"),
        "elastic-open": ("elastic", {"ends": "open"}, "cut"),
        "elastic-periodic": ("elastic", {"ends": "periodic"}, "rotated"),
        "elastic-template": ("elastic", {"template": template, "max_shift": 9}, "plain"),
        "elastic-open-template": ("elastic", {"template": template, "ends": "open"}, "cut"),
        "elastic-landmarks": ("elastic", {"ends": "pinned"}, "marked"),
        "elastic-uneven-channels": ("elastic", {"penalty": 1.0}, "uneven"),
        "shift": ("shift", {}, "cut"),
        "shift-periodic": ("shift", {"ends": "periodic"}, "rotated"),
        "affine": ("affine", {}, "plain"),
        "dpa": ("dpa", {}, "plain"),
        "dpa-open": ("dpa", {"ends": "open"}, "cut"),
        "dpa-periodic": ("dpa", {"ends": "periodic"}, "rotated"),
        "dpa-landmarks": ("dpa", {"penalty": 4.0}, "marked"),
        "ern-refined": ("ern", {**BRIEF, "refine": 3, "kernel": 0.1}, "plain"),
        "ern-cascade": ("ern-cascade", BRIEF, "plain"),
        "rf-dtan": ("rf-dtan", TINY_DTAN, "plain"),
        "dba": ("dba", {"window": 0.2}, "plain"),
        "landmark": ("landmark:Landmark", {}, "plain"),
    }


def write_models(folder):
    """Beside each model: new curves, their true peaks, and what the release made of them."""
    sys.path.append(str(ROOT / "examples"))
    folder.mkdir(parents=True)
    for name, (method, options, form) in cases().items():
        length = 24 if method in ("ern-cascade", "rf-dtan") else 64
        (training, _), (new, peaks) = sample(form, length, 0), sample(form, length, 1)
        model = ernbench.make(method, **options).fit(**training)
        model.save(folder / f"{name}.model")
        result = model.align(**new)
        np.savez_compressed(
            folder / f"{name}.npz",
            **new,
            peaks=peaks,
            warps=result.warps,
            distances=model.distance(new["X"], new.get("t")),
            template=model.template_,
            grid=result.grid,
            srvfs=result.srvfs,
            ends=result.ends,
            options=json.dumps(model.get_params(), default=np.ndarray.tolist),
        )


def write_run(folder):
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "released.yaml").write_text(SUITE)
        command = [sys.executable, "-m", "ernbench", "run", "suite=released.yaml", "out=run"]
        subprocess.run(command, cwd=scratch, check=True)
        shutil.copytree(Path(scratch, "run"), folder, ignore=shutil.ignore_patterns("report"))
        for name in ("results.csv", "report.md"):
            shutil.copy(Path(scratch, "run", "report", name), folder.parent / name)


def write_manual(folder):
    """The manual's Python, a script for each page, and its plug-in."""
    folder.mkdir()
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        if blocks := re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
            (folder / f"{page.stem.lower()}.py").write_text("\n".join(blocks))
    shutil.copy(ROOT / "examples" / "landmark.py", folder)


if __name__ == "__main__":
    home = Path(sys.argv[1]).absolute()
    write_models(home / "models")
    write_run(home / "run")
    write_manual(home / "manual")
