import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from ernbench import records
from ernbench.report.folder import write_report

from .base import Timed, curves


class InFolder(Timed):
    def setup(self, *_):
        self.scratch = tempfile.TemporaryDirectory()
        self.folder = Path(self.scratch.name)
        self.file = self.folder / "curves.csv"

    def teardown(self, *_):
        self.scratch.cleanup()


class Reading(InFolder):
    params = [["rows", "long"], [100, 2000]]
    param_names = ["layout", "n"]

    def setup(self, layout, n):
        super().setup()
        frame = pd.DataFrame(curves(n, 64)).rename_axis(index="id", columns="time")
        (frame if layout == "rows" else frame.stack().rename("value")).to_csv(self.file)

    def time_read(self, layout, n):
        from ernbench.io.files import read_table  # here, so that earlier commits can run the rest

        read_table(self.file)

    def peakmem_read(self, layout, n):
        self.time_read(layout, n)


class Report(InFolder):
    params = [[2, 128]]
    param_names = ["datasets"]
    repeat = (2, 5, 3.0)

    def setup(self, datasets):
        super().setup()
        for d in range(datasets):
            for m in range(4):
                variance = 0.2 + (7 * d + 3 * m) % 11 / 20
                scores = ("variance", "centred_variance", "elastic_variance")
                measures = dict.fromkeys((*scores, "fit_seconds", "align_seconds"), variance)
                measures |= {"variance_before": 1, "elastic_variance_before": 1}
                measures |= {"landmark_error": variance}
                row = records.Row(
                    label="1", n_train=9, n_test=9, length=9, channels=1, measures=measures
                )
                record = records.Record(
                    suite="s", dataset=f"d{d}", method=f"m{m}", seed=0, implementation="M",
                    protocol="joint", classes="all", timeout=1, status="ok", finished="1",
                    cpu="c", rows=[row],
                )  # fmt: skip
                records.save(record, self.folder)

    def time_report(self, datasets):
        write_report([self.folder], self.folder / "report", None, reuse=False)

    def peakmem_report(self, datasets):
        self.time_report(datasets)


class FirstUse(InFolder):
    def track_align(self):
        """CPU seconds of a command that has to compile its kernels."""
        pd.DataFrame(curves(100, 100)).rename_axis("id").to_csv(self.file)
        settings = os.environ | {"NUMBA_CACHE_DIR": str(self.folder), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, "-m", "ernbench", "align", "curves.csv"]
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, cwd=self.folder, env=settings, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    track_align.unit = "seconds"


class StartUp(InFolder):
    params = [["--help", "align curves.csv -o out"]]
    param_names = ["arguments"]

    def track_command(self, arguments):
        """CPU seconds of the whole process, once kernels are cached."""
        pd.DataFrame(curves(100, 100)).rename_axis("id").to_csv(self.file)
        command, spent = [sys.executable, "-m", "ernbench", *arguments.split()], []
        for _ in range(3):
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(command, cwd=self.folder, check=True, capture_output=True)
            spent.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        return min(spent)

    track_command.unit = "seconds"
