"""The reader beside `pandas.read_csv`, on a million values: `python benchmarks/reading.py`."""

import tempfile
from functools import partial
from pathlib import Path

from common import main, race

# isort: split
import numpy as np
import pandas as pd

import ernbench
from ernbench.curves.validation import as_curves


def tables() -> None:
    rng = np.random.default_rng(0)

    def wide(rows: int, columns: int) -> pd.DataFrame:
        return pd.DataFrame(rng.normal(size=(rows, columns)).round(5))

    def long(ids: object, times: object) -> pd.DataFrame:
        index = pd.MultiIndex.from_product([ids, times], names=["id", "time"])
        return wide(len(index), 1).set_axis(index).set_axis(["value"], axis=1)

    days, minutes = (
        pd.date_range("2020", periods=1000),
        pd.date_range("2020", periods=250_000, freq="min"),
    )
    frames = {
        "A curve a row, 10,000 x 100": wide(10_000, 100).rename_axis("id"),
        "A curve a row, 1,000 x 1,000": wide(1000, 1000).rename_axis("id"),
        "A curve a row, 50 x 20,000": wide(50, 20_000).rename_axis("id"),
        "A curve a column, 100 x 10,000": wide(10_000, 100).add_prefix("run").rename_axis("time"),
        "A curve a column, 4 x 250,000 dates": wide(250_000, 4).add_prefix("run").set_axis(minutes),
        "Long, 1,000 x 1,000": long([f"s{k}" for k in range(1000)], np.arange(1000) / 10),
        "Long, 10,000 x 100": long(range(10_000), range(100)),
        "Long, 1,000 x 1,000 dates": long(range(1000), days),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, frame in frames.items():
            frame.to_csv(path := Path(folder, "curves.csv"))
            (ours, theirs), _ = race(partial(_curves, path), partial(pd.read_csv, path), rounds=3)
            print(f"{name}: {ours:.2f} s, {ours / theirs:.1f}x", flush=True)


def _curves(path: Path) -> object:
    return as_curves(ernbench.read(path))


if __name__ == "__main__":
    main(tables)
