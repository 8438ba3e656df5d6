import numpy as np

import ernbench

from .base import Timed, curves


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
