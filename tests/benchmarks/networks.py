import ernbench

from .base import Timed, curves

METHODS = ["ern", "ern-tl", "ern-tl-all", "ern-cascade", "srvfregnet", "dtan-smooth", "rf-dtan"]


class Networks(Timed):
    params = [METHODS, ["128x64", "16x1024"]]
    param_names = ["method", "size"]
    repeat = (3, 30, 0.5)

    def setup(self, method, size):
        self.X = curves(*map(int, size.split("x")))
        self.model = ernbench.make(method, epochs=1, n_jobs=1).fit(self.X)

    def time_epoch(self, method, size):
        self.model.fit(self.X)

    def time_align(self, method, size):
        self.model.warps(self.X)

    def peakmem_epoch(self, method, size):
        self.model.fit(self.X)


class Quality:
    params = [METHODS]
    param_names = ["method"]
    timeout = 300

    def track_centred_variance(self, method):
        model = ernbench.make(method, epochs=30, n_jobs=1).fit(curves(32, 48))
        return model.align(curves(64, 48, seed=1)).scores()["centred_variance"]

    track_centred_variance.unit = "quality"
