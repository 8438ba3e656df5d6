"""Our DTAN against its authors' accuracies: `python benchmarks/dtan.py results/dtan-check.csv`.

Trains each of the authors' twelve settings on each data set of results/dtan-check.yaml, and adds a
row to the CSV file for each that it lacks. It then prints the mean accuracy under each way to
choose a setting. One of them looks at the test split, as the authors did.
"""

import sys
from itertools import product
from pathlib import Path

import pandas as pd

import ernbench
from ernbench.harness.data_specs import data_specs
from ernbench.harness.datasets import load_splits
from ernbench.harness.suite import load_suite

SUITE = load_suite([f"suite={Path(__file__).resolve().parents[1] / 'results/dtan-check.yaml'}"])
GRID = {"recurrences": [1, 2, 4], "lambda_smooth": [0.5, 1.0], "lambda_var": [0.001, 0.01]}


def measure(path: Path) -> None:
    done = pd.read_csv(path).set_index(["dataset", *GRID]).index if path.exists() else []
    for data in data_specs(SUITE, download=True):
        train, test = load_splits(data)
        for values in product(*GRID.values()):
            if (data.name, *values) in done:
                continue
            options = dict(zip(GRID, values, strict=True))
            model = ernbench.make("dtan-smooth", smoothing=0, n_jobs=1, **options)
            classifier = ernbench.NearestTemplate(model, tune=False).fit(train.curves, train.labels)
            row = {"dataset": data.name, **options, **classifier.models_[0].stopped_}
            row["training_accuracy"] = classifier.score(train.curves, train.labels)
            row["test_accuracy"] = classifier.score(test.curves, test.labels)
            pd.DataFrame([row]).to_csv(path, mode="a", header=not path.exists(), index=False)


def summarise(rows: pd.DataFrame) -> pd.DataFrame:
    theirs = pd.DataFrame(
        {"dataset": name, **entry.model_extra}
        for entry in SUITE.methods.values()
        for name in entry.datasets
    )
    by_dataset = rows.groupby("dataset")
    chosen = {
        "lowest held-out loss": rows.loc[by_dataset.held_out_loss.idxmin()],
        "the authors' setting": rows.merge(theirs),
        "best on the test split": rows.loc[by_dataset.test_accuracy.idxmax()],
    }
    table = pd.DataFrame({k: rows.set_index("dataset").test_accuracy for k, rows in chosen.items()})
    table.insert(0, "mean of all twelve", by_dataset.test_accuracy.mean())
    return pd.concat([table, table.mean().to_frame("mean").T])


if __name__ == "__main__":
    measure(Path(sys.argv[1]))
    print(summarise(pd.read_csv(sys.argv[1])).round(3).to_string())
