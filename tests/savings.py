"""One set of curves, saved in the many ways that people, R and instruments save them."""

import gzip
import re

import numpy as np
import pandas as pd
from scipy.io import savemat

MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]


def random_curves(rng):
    """Curves whose values tell nothing about the layout: rough, or smooth either way, or rising."""
    n, length = rng.integers(3, 14), rng.integers(5, 13)
    X = rng.normal(size=(n, length))
    X = [X, X.cumsum(axis=0), X.cumsum(axis=1), np.abs(X).cumsum(axis=1) + 0.1][rng.integers(4)]
    return X.round(4) + 0.00005


def random_axis(rng, length):
    """A heading, and the times as they are spelt."""
    k, start = np.arange(length), pd.Timestamp("2024-01-13 20:00")
    hours, days = (pd.date_range(start, periods=length, freq=x) for x in "hD")
    spellings = [
        ("time", k / 2), ("Time (s)", k), ("t", k + 1), ("Age", 1 + k**1.5), ("Depth (m)", 2.5 * k),
        ("wavenumber", 4000 - 10 * k), ("Gait cycle (%)", 5 * k), ("time", k * 10 - 50),
        ("time", hours.strftime("%H:%M")), ("Clock", hours.strftime("%I:%M %p")),
        ("Date", days.strftime("%Y-%m-%d")), ("date", days.strftime("%d/%m/%Y")[::-1]),
        ("timestamp", hours.strftime("%Y-%m-%dT%H:%M:%S")), ("DATE", days.strftime("%d %b %Y")),
        ("month", np.roll(MONTHS, rng.integers(12))[:length]), ("time", [f"t{x}" for x in k]),
    ]  # fmt: skip
    name, times = spellings[rng.integers(len(spellings))]
    return name, [f"{x:.6g}" if not isinstance(x, str) else x for x in times]


def random_ids(rng, n):
    places = ["north", "south", "east", "west", "hill", "lake", "NA", "mill", "ford", "Zoë", "dale"]
    return [
        [*places, "moor", "glen"][:n],
        [f"S{k + 1:02}" for k in range(n)],
        [f"run {k}" for k in range(n)],
        [str(101 + 3 * k) for k in rng.permutation(n)],
        [str(k + 1) for k in range(n)],
    ][rng.integers(5)]


def random_frame(rng, X):
    """A table of X in some layout, with extra columns."""
    n, length = X.shape
    (time, times), ids = random_axis(rng, length), random_ids(rng, n)
    key = rng.choice(["id", "Subject", "participant_id", "station"])
    about = {"weight": np.sort(rng.uniform(50, 90, n).round(1)), "sex": rng.choice([*"FM"], n)}
    about = {name: about[name] for name in about if rng.uniform() < 0.4}
    names = {key: ids}
    if rng.uniform() < 0.25:
        names = {
            "subject": [f"p{k // 2}" for k in range(n)],
            "trial": [k % 2 + 1 for k in range(n)],
        }
    layout = rng.choice(["rows", "columns", "pairs", "long", "long"])
    if layout == "rows":
        frame = pd.concat([pd.DataFrame(names | about), pd.DataFrame(X, columns=times)], axis=1)
        if rng.uniform() < 0.3 and not about and len(names) == 1:
            frame.loc[n], frame.loc[n + 1] = ["Mean", *X.mean(axis=0)], ["SD", *X.std(axis=0)]
    elif layout == "columns":
        frame = pd.DataFrame({time: times} | dict(zip(ids, X, strict=True)))
        frame = frame.assign(Average=X.mean(axis=0)) if rng.uniform() < 0.3 else frame
    elif layout == "pairs":
        pairs = [pd.DataFrame({"time": times, name: x}) for name, x in zip(ids, X, strict=True)]
        return pd.concat(pairs, axis=1)
    else:
        frame = pd.DataFrame(names | about).loc[np.repeat(range(n), length)]
        frame = frame.assign(**{time: times * n, rng.choice(["value", "y", "knee"]): X.ravel()})
        if rng.uniform() < 0.3:  # all curves at one time, and then all at the next
            frame = frame.iloc[np.arange(n * length).reshape(n, length).T.ravel()]
    return frame.reset_index(drop=True)


def random_file(rng, frame, folder):
    """Save a table somehow, and return its path."""
    numbers = rng.choice(["none", "none", "pandas", "R"]) if frame.columns.is_unique else "none"
    frame = frame.set_axis(frame.index + (numbers == "R"))
    form = rng.choice(["csv", "csv", "semicolons", "tabs", "gz", "xlsx", "parquet"])
    if form == "parquet" and frame.columns.is_unique:
        frame.astype({frame.columns[0]: str}).to_parquet(
            path := folder / "curves.parquet", index=False
        )
        return path
    if form == "xlsx":
        frame.to_excel(
            path := folder / "curves.xlsx", index=numbers != "none", startrow=rng.integers(3)
        )
        return path
    sep = {"semicolons": ";", "tabs": "\t"}.get(form, ",")
    label = False if numbers == "R" and form == "tabs" else None
    text = frame.to_csv(sep=sep, index=numbers != "none", index_label=label, lineterminator="\n")
    text = re.sub(r"(?<=\d)\.(?=\d)", ",", text) if form == "semicolons" else text
    above = [
        "",
        "",
        "Study 7\n\n",
        "# rate, 100, 2\n# gain, 3\n",
        f"Device{sep}X9\nRate{sep}100\n\n",
    ]
    text = rng.choice(above) + text + rng.choice(["", "", "\n\n", "End of data\n"])
    content = (text.replace("\n", "\r\n") if rng.uniform() < 0.3 else text).encode()
    path = folder / ("curves.csv.gz" if form == "gz" else "curves.csv")
    path.write_bytes(gzip.compress(content) if form == "gz" else content)
    return path


def random_array_file(rng, X, folder):
    t, X = np.arange(X.shape[1]) / 2, X.T if rng.uniform() < 0.5 else X
    if rng.uniform() < 0.5 or len(X) == X.shape[1]:
        savemat(
            path := folder / "curves.mat", {"angles": X} | ({"t": t} if rng.uniform() < 0.5 else {})
        )
    else:
        np.savez(path := folder / "curves.npz", angles=X, time=t)
    return path


def random_folder(rng, X, folder):
    time, times = random_axis(rng, X.shape[1])
    (path := folder / "runs").mkdir()
    for k, x in enumerate(X):
        pd.DataFrame({time: times, "signal": x}).to_csv(path / f"run{k}.csv", index=False)
    return path


def saved(seed, folder):
    """Random curves, and the path of one way to save them."""
    rng = np.random.default_rng(seed)
    X, kind = random_curves(rng), rng.uniform()
    if kind < 0.15:
        return X, (random_array_file if kind < 0.08 else random_folder)(rng, X, folder)
    return X, random_file(rng, random_frame(rng, X), folder)
