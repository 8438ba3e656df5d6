"""Small tables of curves, and ways to read them."""

import numpy as np
import pandas as pd

import ernbench
from ernbench.tables.reading import Question

VALUES = [[1.5, 2.25, 1.0, 0.5], [1.0, 3.5, 2.0, 0.25], [2.0, 1.5, 4.75, 1.0]]
ROWS = "id,0,0.5,1,2\na,1.5,2.25,1,0.5\nb,1,3.5,2,0.25\nc,2,1.5,4.75,1\n"
COLUMNS = "time,a,b,c\n0,1.5,1,2\n0.5,2.25,3.5,1.5\n1,1,2,4.75\n2,0.5,0.25,1\n"
LONG = "id,time,value\n" + "".join(
    f"{name},{t},{row[k]}\n"
    for k, t in enumerate((0, 0.5, 1, 2))
    for name, row in zip("abc", VALUES, strict=True)
)


def read(tmp_path, text, name="curves.csv", **options):
    (tmp_path / name).write_text(text, "utf-8", newline="")
    return ernbench.read(tmp_path / name, **options)


def readings(source, **options):
    """The table; or where the reader asks, the tables under every answer, which must all work."""
    try:
        return [ernbench.read(source, **options)]
    except Question as question:
        assert question.answers, question
        answers = question.answers.values()
        return [table for answer in answers for table in readings(source, **options | answer)]


def peaks(t, centres=(4, 5, 6, 4.5)):
    return np.exp(-((t - np.array(centres)[:, None]) ** 2))


def long_frame(channels=("hip",)):
    t, X = np.arange(41) / 4, peaks(np.arange(41) / 4)
    about = {"subject": [*"AABB"], "trial": [1, 2, 1, 2], "age": [30, 30, 41, 41]}
    frame = pd.DataFrame(about).loc[np.repeat(range(4), 41)].assign(time=np.tile(t, 4))
    return frame.assign(
        **{name: X.ravel() ** (k + 1) for k, name in enumerate(channels)}
    ).reset_index(drop=True)
