"""Methods that go wrong in every way, for real."""

import ctypes
import os
import subprocess
import time
from pathlib import Path

import numpy as np

from ernbench import Aligner


class Plain(Aligner):
    power: float = 1.0

    def find_warps(self, X):
        return np.tile(np.linspace(0, 1, X.shape[2]) ** self.power, (len(X), 1))


class Peeking(Plain):
    def find_warps(self, X):
        return super().find_warps(X) ** len(X)


class Tells(Plain):
    def learn_batch(self, batch, y):
        print("fit", batch.curves.values.sum())


class Neighbour(Plain):
    def learn_batch(self, batch, y):
        self.members_ = batch.curves.values[:, 0]

    def distance(self, X, t=None):
        values = self.preparation_.read(X, t).values
        return np.linalg.norm(values - self.members_, axis=2).min(axis=1)


class Raises(Plain):
    def learn(self, X, y):
        print("about to fail")
        raise RuntimeError(f"boom in {Path.cwd() / 'secret.txt'}")


class Segfaults(Plain):
    def learn(self, X, y):
        ctypes.string_at(0)


class Hungry(Plain):
    def learn(self, X, y):
        hoard = [np.ones(10**7) for _ in range(12)]
        time.sleep(len(hoard))


class Invalid(Plain):
    def find_warps(self, X):
        return super().find_warps(X)[:, ::-1]


class Waits(Plain):
    """Starts a child of its own, writes down both process ids, and waits for the gate to open."""

    gate: str = "gate"
    relative_cost = 1e9

    def learn(self, X, y):
        gate = Path(self.gate)
        if not gate.is_dir():
            child = subprocess.Popen(["sleep", "120"])
            gate.with_suffix(".new").write_text(f"{os.getpid()} {child.pid}")
            gate.with_suffix(".new").rename(gate.with_suffix(".pids"))
            while not gate.is_dir():
                time.sleep(0.05)
            child.kill()
