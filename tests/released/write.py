"""Writes what a release stores: `python tests/released/write.py tests/released/VERSION`.

Run it once, with that release's code, and commit the folder. Never write a folder again:
`test_released.py` holds every later version to what is in it.
"""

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
  dpa:
  ern: {epochs: 3}
  srvfregnet: {datasets: [twin]}
classify: true
classes: all
tune: false
seeds: 2
offline: true
data: nowhere
threads: 1
"""


def curves(length, seed):
    rng = np.random.default_rng(seed)
    t = np.linspace(0, 1, length) ** rng.uniform(0.7, 1.4, (6, 1))
    return np.sin(3 * np.pi * t) ** 2 * (1 + t) + rng.normal(0, 0.03, t.shape)


def write_models(folder):
    sys.path.append(str(ROOT / "examples"))
    brief, template = {"epochs": 3}, curves(16, 2)[0]
    tiny_dtan = {"epochs": 3, "cells": 4, "recurrences": 2, "lr": 0.01}
    cases = {
        "none": ("none", {}),
        "dpa": ("dpa", {}),
        "dpa-template": ("dpa", {"template": template, "penalty": 0.5, "max_shift": 4}),
        "dpa-uneven-channels": ("dpa", {"derivative": 1, "smoothing": 0.03}),
        "ern": ("ern", brief),
        "ern-refined": ("ern", {**brief, "refine": 3}),
        "ern-tl": ("ern-tl", brief),
        "ern-tl-all": ("ern-tl-all", brief),
        "ern-cascade": ("ern-cascade", brief),
        "srvfregnet": ("srvfregnet", brief),
        "dtan": ("dtan", tiny_dtan),
        "dtan-smooth": ("dtan-smooth", tiny_dtan),
        "rf-dtan": ("rf-dtan", tiny_dtan),
        "softdtw": ("softdtw", {}),
        "dba": ("dba", {}),
        "fdasrsf": ("fdasrsf", {}),
        "fdars": ("fdars", {}),
        "landmark": ("landmark:Landmark", {}),
    }
    folder.mkdir()
    for name, (method, options) in cases.items():
        length, t = 48 if method == "srvfregnet" else 16, None
        X, new = curves(length, 0), curves(length, 1)
        if name == "dpa-uneven-channels":
            X, new = (np.stack([values, values**2], axis=1) for values in (X, new))
            t = np.linspace(0, 1, length) ** 1.5
        model = ernbench.make(method, **options).fit(X, t=t)
        model.save(folder / f"{name}.model")
        results = {"warps": model.warps(new), "distances": model.distance(new)}
        np.savez(folder / f"{name}.npz", X=new, template=model.template_, **results)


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
