"""What the search compares. Neither a level nor a gain changes it, even one that drifts."""

import numpy as np
from scipy.fft import dct, irfft, rfft
from scipy.ndimage import gaussian_filter1d, uniform_filter1d

CELLS = 64  # in a cycle, unless it has finer detail
_MOST_CELLS = 512
_CELLS_A_HALF_WAVE = 4
_HALF_OCTAVE = 2**0.5  # on either side of a frequency, over which its power is averaged
_SLOWEST = 0.4  # waves in a cycle: too little of anything slower passes to be measured
_OF_SRVF = 0.5  # its weight beside the value's


def cells_for(pattern: np.ndarray) -> int:
    """Enough to show the waves that hold half of a (channels, samples) pattern's variance."""
    power = np.square(dct(pattern - pattern[:, :1])[:, 1:])
    shares = (power / (power.sum(axis=1, keepdims=True) + 1e-300)).sum(axis=0).cumsum()
    half_waves = np.searchsorted(shares, shares[-1] / 2) + 1
    return int(np.clip(_CELLS_A_HALF_WAVE * half_waves, CELLS, _MOST_CELLS))


def band_passed(values: np.ndarray, cells: int) -> np.ndarray:
    """Without what is finer than a cell, or slower than a cycle of so many cells."""
    smooth = gaussian_filter1d(values, 1.0, mode="nearest")
    return smooth - local_mean(smooth, cells)


def features(waves: np.ndarray, cells: int) -> np.ndarray:
    """The values of band-passed channels and then their SRVFs, with a local mean square of 1."""
    slopes = np.gradient(waves, axis=1)
    srvfs = np.copysign(np.sqrt(np.abs(slopes)), slopes)
    parts = _normalised(waves, cells), _OF_SRVF * _normalised(srvfs, cells)
    return np.concatenate(parts) / np.hypot(1, _OF_SRVF)


def surrogate(waves: np.ndarray, cells: int, length: int) -> np.ndarray:
    """Gaussian noise that is as large, as smooth and as correlated as these band-passed channels.

    It has no rhythm: at each frequency it has the least power that they have at any lower one.
    """
    rng, spectrum = np.random.RandomState(0), rfft(waves)
    places = np.linspace(0, spectrum.shape[1] - 1, length // 2 + 1)
    in_a_cycle = np.maximum(np.arange(spectrum.shape[1]) * cells / waves.shape[1], _SLOWEST / 2)
    passed = (1 - np.sinc(in_a_cycle) ** 2) ** 2  # by `band_passed`
    below = np.cumulative_sum(
        np.square(np.abs(spectrum)).sum(axis=0) / passed, include_initial=True
    )
    middles = np.maximum(places, _SLOWEST * waves.shape[1] / cells)
    low = (middles / _HALF_OCTAVE).astype(int)
    high = np.minimum(middles * _HALF_OCTAVE + 2, spectrum.shape[1]).astype(int)
    power = np.minimum.accumulate((below[high] - below[low]) / (high - low))
    mixes = spectrum[:, rng.randint(low, high)]  # how the channels go together
    mixes /= np.linalg.norm(mixes, axis=0) + 1e-300
    phases = np.exp(2j * np.pi * rng.uniform(size=len(places)))
    noise = irfft(mixes * np.sqrt(power) * phases)
    noise -= local_mean(noise, cells)
    return noise * np.sqrt(np.square(waves).mean() / (np.square(noise).mean() + 1e-300))


def local_mean(values: np.ndarray, cells: int) -> np.ndarray:
    """Under a triangle that reaches so many cells to either side."""
    once = uniform_filter1d(values, cells | 1, mode="nearest")
    return uniform_filter1d(once, cells | 1, mode="nearest")


def _normalised(values: np.ndarray, cells: int) -> np.ndarray:
    squares = local_mean(np.square(values).sum(axis=0), cells).clip(0)
    return values / np.sqrt(squares + 1e-9 * squares.mean() + 1e-300)
