"""Small tables of curves, and ways to read them."""

import re
import shlex

import numpy as np
import pandas as pd

import ernbench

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


def answers(message):
    """The options that a question offers, as `ernbench.read` takes them."""
    flags = {"--header": ("header", True), "--no-header": ("header", False)}
    flags |= {"--day-first": ("day_first", True), "--month-first": ("day_first", False)}
    offers = re.findall(r"^  (--.*?)  for ", message, re.MULTILINE)
    for offer in offers or re.findall(r"--(?:day-first|month-first|decimal .)", message):
        options, parts = {}, iter(shlex.split(offer))
        for flag in parts:
            name, value = flags.get(flag) or (flag[2:], next(parts))
            options[name] = [*options.get(name, []), value] if name in ("id", "value") else value
        yield options


def peaks(t, centres=(4, 5, 6, 4.5)):
    return np.exp(-((t - np.array(centres)[:, None]) ** 2))


def long_frame(channels=("hip",)):
    t, X = np.arange(41) / 4, peaks(np.arange(41) / 4)
    about = {"subject": [*"AABB"], "trial": [1, 2, 1, 2], "age": [30, 30, 41, 41]}
    frame = pd.DataFrame(about).loc[np.repeat(range(4), 41)].assign(time=np.tile(t, 4))
    return frame.assign(
        **{name: X.ravel() ** (k + 1) for k, name in enumerate(channels)}
    ).reset_index(drop=True)
