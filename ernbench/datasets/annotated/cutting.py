"""What the loaders have in common. Times are in samples of the recording, unless they say so."""

from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np

from ernbench.datasets.annotated.definitions import Cut, Files

_FILTER_ORDER = 4
_FLOOR = 1e-7  # of the loudest power, so that digital silence has a logarithm


def between(
    group: int, signal: Any, start: float, stop: float, events: Any, length: int, times: Any = None
) -> Cut:
    """A stretch of a (channels, samples) signal on `length` even samples, with its events.

    Where the samples have `times` of their own, the stretch and the events are in those.
    """
    signal = np.atleast_2d(signal)
    times = np.arange(signal.shape[1]) if times is None else times
    wanted = np.linspace(start, stop, length)
    curve = np.array([np.interp(wanted, times, channel) for channel in signal])
    return Cut(group, curve, (np.asarray(events, float) - start) / (stop - start))


def slack(key: str, least: float, most: float) -> float:
    """A random time that is always the same for one key.

    A recording with no natural ends is cut this long before a mark, as a person might cut it.
    """
    return np.random.RandomState(crc32(key.encode())).uniform(least, most)


def numbered(keys: Iterable[Hashable]) -> dict[Any, int]:
    """A group's number for each distinct key, from 1 in the order in which they first come."""
    return {key: number for number, key in enumerate(dict.fromkeys(keys), 1)}


def ending_in(files: Files, suffix: str) -> Files:
    return {name: path for name, path in files.items() if name.endswith(suffix)}


def the_file(files: Files, suffix: str) -> Path:
    (path,) = ending_in(files, suffix).values()
    return path


def band_passed(signal: np.ndarray, rate: float, band: Sequence[float]) -> np.ndarray:
    """Filtered forward and back, so that no event is delayed. `rate` and `band` are in Hz."""
    from scipy.signal import butter, sosfiltfilt

    return sosfiltfilt(butter(_FILTER_ORDER, band, "bandpass", fs=rate, output="sos"), signal)


def power(signal: np.ndarray, rate: float, band: Sequence[float], seconds: float) -> np.ndarray:
    """The mean square in a band of frequencies, under a triangular window that is this wide at
    half its height."""
    from scipy.ndimage import uniform_filter1d

    width = 2 * round(seconds * rate / 2) + 1
    squares = np.square(band_passed(signal.astype(float), rate, band))
    return np.maximum(uniform_filter1d(uniform_filter1d(squares, width), width), 0.0)


def log_powers(
    sound: np.ndarray, rate: float, bands: Iterable[Sequence[float]], seconds: float
) -> np.ndarray:
    """(bands, samples): log₁₀ of each band's `power` over the loudest in the recording."""
    powers = np.array([power(sound, rate, band, seconds) for band in bands])
    return np.log10(powers / powers.max() + _FLOOR)
