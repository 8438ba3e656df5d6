import time
from functools import partial

import numpy as np

import ernbench

from .base import Timed, curves, warped

dpa = partial(ernbench.align, method="dpa")


class Template(Timed):
    params = [["200x96", "8x1024", "1x8192"]]
    param_names = ["size"]

    def setup(self, size):
        n, length = map(int, size.split("x"))
        self.X, self.template = curves(n, length), curves(1, length, seed=1)[0]
        self.search = "exact" if length < 2000 else "multiscale"
        self.time_align(size)

    def time_align(self, size):
        return dpa(self.X, template=self.template, search=self.search, n_jobs=1)

    def peakmem_align(self, size):
        self.time_align(size)

    def track_distance(self, size):
        return float(self.time_align(size).amplitude_distances.mean())

    track_distance.unit = "quality"


class Karcher(Timed):
    params = [["15x100", "1000x64", "20x512"]]
    param_names = ["size"]

    def setup(self, size):
        self.X = curves(*map(int, size.split("x")))
        dpa(self.X[:3], n_jobs=1)

    def time_fit(self, size):
        return dpa(self.X, smoothing=0, n_jobs=1)

    def peakmem_fit(self, size):
        self.time_fit(size)

    def track_elastic_variance(self, size):
        return self.time_fit(size).scores()["elastic_variance"]

    track_elastic_variance.unit = "quality"


class Shapes(Timed):
    def setup(self):
        self.X = curves(60, 150)
        self.channels = np.stack([self.X, self.X**2, self.X**3], axis=1)
        self.ragged = [curve[: 90 + k] for k, curve in enumerate(self.X)]
        dpa(self.channels[:3], n_jobs=1)
        dpa(self.X[:3], n_jobs=1)

    def time_channels(self):
        dpa(self.channels, template=self.channels[0], n_jobs=1)

    def time_unequal_lengths(self):
        dpa(self.ragged, template=self.X[0], n_jobs=1)

    def time_distances(self):
        ernbench.distances(self.X, n_jobs=1)

    def track_two_threads_over_one(self):
        """Wall time, because CPU time cannot see a second thread."""
        X, best = curves(400, 256), {1: np.inf, 2: np.inf}
        for jobs in [1, 2] * 8:
            start = time.perf_counter()
            dpa(X, template=X[0], n_jobs=jobs)
            best[jobs] = min(best[jobs], time.perf_counter() - start)
        return best[2] / best[1]

    track_two_threads_over_one.unit = "ratio"


class Elastic(Timed):
    params = [["15x100", "1000x64", "50x220", "91x221", "20x2000", "50x20000"]]
    param_names = ["size"]

    def setup(self, size):
        self.X, self.truth = warped(*map(int, size.split("x")), 0, "chirp", noise=0.02)
        self.result = self.time_fit(size)

    def time_fit(self, size):
        return ernbench.align(self.X, "elastic", n_jobs=1)

    def peakmem_fit(self, size):
        self.time_fit(size)

    def time_check(self, size):
        self.result.check()

    def track_warp_error(self, size):
        return ernbench.score(self.X, self.result.warps, true_warps=self.truth)["warp_error"]

    track_warp_error.unit = "quality"


class NewCurves(Timed):
    def setup(self):
        self.model, self.X = ernbench.make(n_jobs=1).fit(curves(50, 450)), curves(200, 450, seed=1)

    def time_warps(self):
        self.model.warps(self.X)


class Barycentres(Timed):
    params = [["softdtw", "dba", "msm", "shapedba"], ["8x64", "8x256"]]
    param_names = ["method", "size"]

    def setup(self, method, size):
        self.X = curves(*map(int, size.split("x")))
        ernbench.align(self.X[:2, :10], method, max_iter=1)

    def time_fit(self, method, size):
        return ernbench.align(self.X, method, max_iter=5)

    def track_centred_variance(self, method, size):
        return self.time_fit(method, size).scores()["centred_variance"]

    track_centred_variance.unit = "quality"

    def peakmem_fit(self, method, size):
        self.time_fit(method, size)


class Ends(Timed):
    params = [["elastic", "dpa", "shift"], ["open", "periodic"]]
    param_names = ["method", "ends"]

    def setup(self, method, ends):
        X = curves(60, 200)
        cut = [curve[: 140 + k] for k, curve in enumerate(X)]
        self.X = cut if ends == "open" else [np.roll(curve, 3 * k) for k, curve in enumerate(X)]
        self.time_fit(method, ends)

    def time_fit(self, method, ends):
        ernbench.align(self.X, method, ends=ends, n_jobs=1)


class Growth(Timed):
    """The default method at ten times the length, and at ten times the channels."""

    params = [["1x2000", "1x20000", "10x200", "100x200"]]
    param_names = ["channels_by_samples"]
    repeat = (2, 20, 2.0)

    def setup(self, size):
        channels, length = map(int, size.split("x"))
        self.X = np.sin(curves(20, length)[:, None] * np.linspace(1, 4, channels)[:, None])
        ernbench.align(self.X[:3, :, :50], n_jobs=1)

    def time_fit(self, size):
        ernbench.align(self.X, n_jobs=1)
