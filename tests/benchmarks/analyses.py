import numpy as np

import ernbench

from .base import Timed, curves, warped


class Analyses(Timed):
    def setup(self):
        self.X = curves(200, 200)
        self.result = ernbench.align(self.X, n_jobs=1)
        ernbench.cluster(self.X[:6], 2, n_jobs=1)

    def time_compare(self):
        ernbench.compare(self.result, np.arange(200) % 2)

    def time_pca(self):
        self.result.pca("joint")

    def time_cluster(self):
        ernbench.cluster(self.X[:60], 3, n_jobs=1)

    def time_score(self):
        ernbench.score(self.X, self.result.warps)

    def time_tuned_classifier(self):
        ernbench.NearestTemplate(ernbench.make("dpa", n_jobs=1)).fit(self.X[:12], np.arange(12) % 2)


class Distances(Timed):
    params = [["200x80", "100x430", "40x1000"]]
    param_names = ["size"]

    def setup(self, size):
        self.X = curves(*map(int, size.split("x")))
        self.time_distances(size)

    def time_distances(self, size):
        ernbench.distances(self.X, n_jobs=1)


class ManyClustered(Timed):
    repeat = (1, 2, 20.0)

    def setup(self):
        shapes = [warped(2500, 200, 0, shape, noise=0.03)[0] for shape in ("twin", "wave")]
        self.X = np.vstack(shapes)
        ernbench.cluster(self.X[::9, ::8], 2, n_jobs=1)

    def time_cluster(self):
        ernbench.cluster(self.X, 2, n_jobs=1)
