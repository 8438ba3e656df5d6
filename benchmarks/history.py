"""Drives asv: records a commit in results/asv, or compares two commits and fails on a regression.

With an existing environment asv neither builds commits nor fails on a regression, so this does
both. The benchmarks are always those of the working tree.
"""

import argparse
import io
import itertools
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from collections import defaultdict
from pathlib import Path

from ernbench.harness.machine import cpu_model, versions

ROOT = Path(__file__).resolve().parents[1]
LIMITS = {"seconds": 1.15, "bytes": 1.10, "ratio": 1.20, "quality": 1.05}  # by unit: new over old
MOST_ROUNDS = 6
MACHINE = re.sub(r"\W+", "-", cpu_model()).strip("-")


def git(*arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=ROOT, check=True, capture_output=True).stdout


class Commit:
    """A commit, installed into a folder of its own, with its own Numba cache."""

    def __init__(self, revision: str, scratch: Path) -> None:
        self.sha = git("rev-parse", "--verify", f"{revision}^{{commit}}").decode().strip()
        self.home, self.scratch = ROOT / ".asv" / self.sha, scratch
        self.results = scratch / "results"
        if not (self.home / "ready").exists():
            shutil.rmtree(self.home, ignore_errors=True)
            with tarfile.open(fileobj=io.BytesIO(git("archive", self.sha))) as archive:
                archive.extractall(self.home / "source", filter="data")
            pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps"]
            pip += ["--no-build-isolation", "--ignore-requires-python"]
            subprocess.run([*pip, "--target", "site", "./source"], cwd=self.home, check=True)
            warm = (
                "import ernbench as e; X = [[0, 1, 0], [0, 0, 1]]; e.align(X); "
                "[e.align(X, 'dpa', penalty=p) for p in (0, 1)]"
            )
            self.python("-c", warm)  # compiling must not count toward any benchmark's memory
            (self.home / "ready").touch()

    def python(self, *arguments: str) -> None:
        site = str(self.home / "site")
        environment = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
        environment |= {"ASV_PYTHONPATH": site, "PYTHONPATH": site, "HOME": str(self.scratch)}
        environment |= {"NUMBA_CACHE_DIR": str(self.home / "numba")}
        with (ROOT / ".asv" / "last.log").open("w") as log:
            subprocess.run(
                [sys.executable, *arguments],
                cwd=self.scratch,
                env=os.environ | environment,
                stdout=log,
                stderr=log,
                check=False,
            )

    def asv(self, patterns: list[str], tree: Path = ROOT) -> dict:
        """Run the benchmarks of `tree` into an empty folder. Returns their descriptions."""
        shutil.rmtree(self.results, ignore_errors=True)
        config = json.loads((ROOT / "asv.conf.json").read_text())
        config |= {"repo": str(ROOT), "results_dir": str(self.results)}
        config |= {"benchmark_dir": str(tree / config["benchmark_dir"])}
        (self.scratch / "asv.conf.json").write_text(json.dumps(config))
        machines = {MACHINE: {"machine": MACHINE, "cpu": cpu_model()}, "version": 1}
        (self.scratch / ".asv-machine.json").write_text(json.dumps(machines))
        self.python(
            "-m",
            "asv",
            "run",
            "--python=same",
            f"--machine={MACHINE}",
            "--record-samples",
            f"--set-commit-hash={self.sha}",
            "--show-stderr",
            *(f"--bench={p}" for p in patterns),
        )
        if not (self.results / "benchmarks.json").exists():
            sys.exit(f"asv found no benchmarks for {self.sha[:8]}. See .asv/last.log.")
        described = json.loads((self.results / "benchmarks.json").read_text())
        return {name: value for name, value in described.items() if name != "version"}

    def stored(self) -> dict:
        files = list(self.results.glob(f"*/{self.sha[:8]}-*.json"))
        if not files:
            sys.exit(f"No benchmark ran on {self.sha[:8]}. See .asv/last.log.")
        return json.loads(files[0].read_text())

    def measure(self, patterns: list[str]) -> dict[str, tuple[float, str]]:
        """Each case's lowest sample and its unit; infinity where it crashed."""
        described, stored, found = self.asv(patterns), self.stored(), {}
        for name, columns in stored["results"].items():
            result = dict(zip(stored["result_columns"], columns, strict=False))
            names = cases(name, described[name])
            values, samples = (result.get(k) or [None] * len(names) for k in ("result", "samples"))
            for case, value, repeats in zip(names, values, samples, strict=True):
                if any(re.search(pattern, case) for pattern in patterns):
                    crashed = value is None or math.isnan(value)
                    found[case] = (
                        math.inf if crashed else min(repeats or [value]),
                        described[name]["unit"],
                    )
        return found


def cases(name: str, description: dict) -> list[str]:
    if not description["params"]:
        return [name]
    return [f"{name}({', '.join(values)})" for values in itertools.product(*description["params"])]


def record(commit: Commit, pattern: str) -> int:
    """asv names an existing environment by its path. Name it by its libraries instead."""
    crashed = [case for case, (value, _) in commit.measure([pattern]).items() if value == math.inf]
    stored, history = commit.stored(), ROOT / "results" / "asv"
    libraries = {name: versions()[name] for name in ("python", "numpy", "numba", "torch")}
    name = "-".join(f"{library}{version}" for library, version in libraries.items())
    stored |= {"env_name": name, "python": libraries["python"], "env_vars": {}}
    stored["params"] |= libraries
    for columns in stored["results"].values():
        del columns[stored["result_columns"].index("samples") :]
    path = history / MACHINE / f"{commit.sha[:8]}-{name}.json"
    if path.exists():  # recording some benchmarks again keeps the others
        stored["results"] = json.loads(path.read_text())["results"] | stored["results"]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(stored) + "\n")
    for file in ("benchmarks.json", f"{MACHINE}/machine.json"):
        shutil.copy(commit.results / file, history / file)
    subprocess.run([sys.executable, "-m", "asv", "publish"], cwd=ROOT, check=True)
    print("\n".join([*(f"CRASHED {case}" for case in crashed), "Pages: asv preview"]))
    return int(bool(crashed))


def compare(old: Commit, new: Commit, pattern: str) -> int:
    """Measure in the order old, new, new, old, and keep each side's lowest figure.

    Noise only ever adds time. A case is measured again until it is clearly within its limit, or
    the rounds run out, so that neither a quiet spell nor a busy one decides.
    """
    known = []
    if (old.home / "source/tests/benchmarks/__init__.py").exists():
        described = old.asv(["just-discover"], old.home / "source")
        known = [case for name in described for case in cases(name, described[name])]
    lowest: dict[str, list[float]] = defaultdict(lambda: [math.inf, math.inf])
    limits, crashed, patterns = {}, set(), [pattern]
    for _ in range(MOST_ROUNDS):
        for side in (0, 1, 1, 0):
            for case, (value, unit) in (old, new)[side].measure(patterns).items():
                lowest[case][side], limits[case] = min(lowest[case][side], value), LIMITS[unit]
                if side and value == math.inf:
                    crashed.add(case)
        patterns = [
            f"^{re.escape(case)}$"
            for case, (before, after) in lowest.items()
            if case not in crashed and after > before * limits[case] ** (1 / 3)
        ]
        if not patterns:
            break
    verdicts = {c: "DISAPPEARED" for c in known if c not in lowest and re.search(pattern, c)}
    verdicts |= {c: "WORSE" for c, (before, after) in lowest.items() if after > before * limits[c]}
    verdicts |= dict.fromkeys(crashed, "CRASHED")
    for case in sorted({*lowest, *verdicts}):
        before, after = lowest[case]
        ratio = after / before if before else math.nan
        print(f"{verdicts.get(case, 'ok'):<12}{before:10.4g} {after:10.4g} {ratio:6.2f}  {case}")
    return int(bool(verdicts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument(
        "revisions", nargs="+", help="one to record; the old and the new to compare"
    )
    parser.add_argument("--bench", default=".", help="a regular expression that picks benchmarks")
    options = parser.parse_args()
    if len(options.revisions) != (1 if options.action == "record" else 2):
        parser.error("record takes one revision, and compare two")
    with tempfile.TemporaryDirectory() as folder:
        commits = [Commit(revision, Path(folder)) for revision in options.revisions]
        sys.exit({"record": record, "compare": compare}[options.action](*commits, options.bench))
