"""Real curves with landmarks that people or instruments marked. NOTICE has their credit."""

from pathlib import Path
from typing import Literal

import numpy as np

# Settings may be chosen on the development part. The other is only ever reported.
Part = Literal["development", "reported"]

FIELDS = {
    "ecg-ii-window": "ECG",
    "ecg-v2-window": "ECG",
    "ecg-v5-window": "ECG",
    "ecg-i-cycle": "ECG",
    "ecg-ii-cycle": "ECG",
    "ecg-v2-cycle": "ECG",
    "gait-acc": "gait",
    "gait-gyr": "gait",
    "gait-six": "gait",
    "force": "force",
}


def path_of(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.npz")


def load(name: str, part: Part | None = None) -> tuple[np.ndarray, np.ndarray]:
    """The (n, channels, T) curves, and their (n, m) landmarks as fractions of the span.

    Without a part, it is all of them, in the order in which they were recorded.
    """
    with np.load(path_of(name)) as arrays:
        rows = arrays["development"] == (part == "development") if part else slice(None)
        return arrays["curves"][rows].astype(float), arrays["landmarks"][rows]
