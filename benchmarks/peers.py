"""DPA beside other libraries, at equal threads: `python benchmarks/peers.py [STUDY]`.

fdars and fdasrsf get equal moves; plain DTW has 3, as `distances` has, against `dpa`'s 63.
Every distance and elastic variance is computed by the same code from each aligner's warps.
"""

import os
import subprocess
import sys
from functools import partial
from math import comb
from typing import Any

from common import curves, labelled, main, race  # isort: skip (it sets the thread counts)

import fdars
import numpy as np
import tsdistances
from dtaidistance import dtw
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

import ernbench
from ernbench.datasets import annotated, archive
from ernbench.datasets.download import data_folder
from ernbench.datasets.simulation import warped
from ernbench.geometry.dp.search import Search
from ernbench.geometry.dp.terms import terms_of
from ernbench.geometry.dp.vectors import LANES, Vectors
from ernbench.geometry.ends import PINNED
from ernbench.geometry.srvf import srvf
from ernbench.geometry.warps import identity
from ernbench.scores import label_free

SETS = ("ECG200", "Yoga", "MixedShapesRegularTrain")
BAND = 0.1  # the usual Sakoe-Chiba band, as a share of the length
of_dtw = partial(tsdistances.dtw_distance, par=False)
ours = partial(ernbench.align, method="dpa", smoothing=0, search="exact", n_jobs=1)


def template() -> None:
    for name, shared in zip(SETS, (68, 12, 4), strict=True):
        every = curves(name)[:101]
        target, X, t = every[0], every[1:], np.linspace(0, 1, every.shape[1])
        (mine, theirs), (result, peer) = race(
            partial(ours, X, template=target, max_step=7),
            partial(fdars.alignment.align_to_target, X[:shared], target, t),
        )
        q = srvf(every[: shared + 1, None])
        gaps = [
            PINNED.distance(q[0], q[1:], w[:shared]).mean() for w in (result.warps, peer["gammas"])
        ]
        mine, theirs = mine / len(X), theirs / shared
        print(
            f"{name} n={len(X)} T={len(t)}: {mine * 1e3:.4f} ms against {theirs * 1e3:.1f}, "
            f"{theirs / mine:.0f}x; distance {gaps[0]:.3f} against {gaps[1]:.3f}"
        )


def paths(X: np.ndarray) -> None:
    """Plain DTW's, from the first curve to each of the others."""
    for curve in X[1:]:
        dtw.warping_path_fast(X[0], curve)


def default() -> None:
    """`elastic`, as a whole and on new curves, beside one DTW path for each curve."""
    X = np.ascontiguousarray(annotated.load("ecg-ii-window")[0][:91, 0], float)
    (mine, theirs), _ = race(partial(ernbench.align, X), partial(paths, np.r_[X[:1], X]))
    print(f"ecg-ii-window {X.shape}: {mine * 1e3:.0f} ms, or {mine / theirs:.1f} passes of DTW")
    for name in ("Ham", "OSULeaf", "Herring"):
        model, X = ernbench.make().fit(curves(name)), np.array(curves(name, "TEST"), order="C")
        (mine, theirs), _ = race(partial(model.warps, X), partial(paths, np.r_[X[:1], X]))
        print(f"{name} {X.shape}: {mine / len(X) * 1e6:.0f} us a new curve, {theirs / mine:.1f}x")


def nearest_neighbour() -> None:
    """Mean 1-NN accuracy on the archive's test splits, with at most 60 and 80 curves of each."""
    found = []
    for name in archive.local_names(data_folder()):
        (X, y), (new, truth) = (labelled(name, split) for split in ("TRAIN", "TEST"))
        if X.shape[1] == new.shape[1] <= 1000:
            known, asked = (np.random.default_rng(0).permutation(len(x)) for x in (X, new))
            X, y, new, truth = X[known[:60]], y[known[:60]], new[asked[:80]], truth[asked[:80]]
            matrices = [ernbench.distances(new, X, max_step=step) for step in (2, 10)]
            matrices += [np.array(of_dtw(new, X, band=band)) for band in (1.0, BAND)]
            found.append([np.mean(y[matrix.argmin(axis=1)] == truth) for matrix in matrices])
    means = "3 moves {:.3f}, 63 moves {:.3f}, DTW {:.3f}, DTW in a band {:.3f}"
    print(f"{len(found)} data sets:", means.format(*np.mean(found, axis=0)))


def plain_dtw() -> None:
    """Test splits, on which nothing in the search was tuned. tsdistances gives no paths."""
    print(f"Vectors of {LANES} floats")
    for name in ("ProximalPhalanxTW", "TwoLeadECG", "Ham", "Herring", "Worms", "Rock"):
        X = np.ascontiguousarray(curves(name, "TEST")[:201], float)
        (mine, theirs), _ = race(partial(ours, X[1:], template=X[0]), partial(paths, X))
        each = mine / (len(X) - 1)
        print(f"{name} {X[1:].shape}: {each * 1e6:.1f} us a curve, {theirs / mine:.2f}x")
    for name in ("TwoLeadECG", "ECGFiveDays", "PowerCons", "Ham", "Worms"):
        X = np.ascontiguousarray(curves(name, "TEST", every_class=True)[:120], float)
        (mine, of_dtaidistance, of_tsdistances, in_a_band), _ = race(
            partial(ernbench.distances, X, smoothing=0, n_jobs=1),
            partial(dtw.distance_matrix_fast, X, parallel=False),
            partial(of_dtw, X),
            partial(of_dtw, X, band=BAND),
            rounds=3,
        )
        print(
            f"{name} {X.shape} as a matrix: {mine:.3f} s, {of_dtaidistance / mine:.2f}x "
            f"dtaidistance, {of_tsdistances / mine:.2f}x tsdistances, "
            f"{in_a_band / mine:.1f}x in a band"
        )


def plain_dtw_with_avx2() -> None:
    """The same, with ernbench's kernels compiled as for a CPU that lacks AVX-512."""
    target = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
    subprocess.run([sys.executable, __file__, "plain_dtw"], env=os.environ | target, check=True)


def fdasrsf_warps(X: np.ndarray) -> np.ndarray:
    import fdasrsf

    model = fdasrsf.fdawarp(X.T.copy(), np.linspace(0, 1, X.shape[1]))
    model.srsf_align(cores=1, verbose=False)
    return model.gam.T


def karcher() -> None:
    fdasrsf_warps(warped(3, 20, 0)[0])
    for name in ("GunPoint", "ECG200", "SwedishLeaf"):
        X = curves(name)
        (theirs,), (peer,) = race(partial(fdasrsf_warps, X), rounds=1)
        (mine,), (result,) = race(partial(ours, X))
        left = [label_free.scores(X[:, None], w)["elastic_variance"] for w in (result.warps, peer)]
        print(
            f"{name} {X.shape}: {mine:.4f} s against {theirs:.1f}, {theirs / mine:.0f}x; "
            f"elastic variance {left[0]:.3f} against {left[1]:.3f}"
        )


def threads() -> None:
    for name in SETS:
        X = curves(name, every_class=True)
        X = np.resize(X, (500_000 // X.shape[1], X.shape[1]))
        (one, two), _ = race(*(partial(ours, X, template=X[0], n_jobs=n) for n in (1, 2)), rounds=7)
        print(f"{name} {X.shape}: {one:.3f} s on one thread, {two:.3f} on two, {one / two:.2f}x")


def matrix() -> None:
    X = np.vstack([curves("GunPoint", split, every_class=True) for split in ("TRAIN", "TEST")])
    some, t = X[:40], np.linspace(0, 1, X.shape[1])  # the peer's time is scaled up by the pairs
    for band in (None, 0.1):
        shift = band and band * (len(t) - 1)
        (mine, theirs), _ = race(
            partial(ernbench.distances, X, max_step=7, max_shift=shift, n_jobs=1),
            partial(fdars.alignment.elastic_self_distance_matrix_with_band, some, t, 0.0, band),
            rounds=2,
        )
        theirs *= comb(len(X), 2) / comb(len(some), 2)
        print(f"{X.shape}, band {band}: {mine:.3f} s against {theirs:.1f}, {theirs / mine:.0f}x")


_CHAINS = 12


@intrinsic
def _multiply_adds(_typing: Any, count: Any, x: Any) -> Any:
    """Independent chains of vector multiply-adds on registers alone: the core's peak."""

    def emit(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        v = Vectors(builder)
        factor = builder.fadd(v.splat(args[1]), v.type([k / 1e3 for k in range(LANES)]))
        starts = [v.type([float(k)] * LANES) for k in range(_CHAINS)]
        chains = [cgutils.alloca_once_value(builder, start) for start in starts]
        with cgutils.for_range(builder, args[0]):
            for chain in chains:
                builder.store(v.multiply_add(builder.load(chain), factor, factor), chain)
        top = v.largest([builder.load(chain) for chain in chains])
        total = args[1]
        for lane in range(LANES):
            total = builder.fadd(total, builder.extract_element(top, args[0].type(lane)))
        return total

    return types.float32(count, x), emit


def peak() -> None:
    spin = njit(lambda count: _multiply_adds(count, np.float32(0.5)))
    q, count = srvf(curves(SETS[2])[:21, None]), 5_000_000
    for step in (7, 10):
        every_cell = partial(Search(step)._run, q[0], q[1:], identity(20, 1024), radius=1024)
        (bare, search), (_, found) = race(partial(spin, count), every_cell, rounds=15)
        top = 2 * LANES * _CHAINS * count / bare / 1e9
        rate = 2 * LANES * len(terms_of(step).partial) * found.blocks / search / 1e9
        print(f"max_step={step}: {rate:.0f} GFLOP/s of a peak of {top:.0f}, {rate / top:.0%}")


if __name__ == "__main__":
    with_dtw = default, plain_dtw, plain_dtw_with_avx2, nearest_neighbour
    main(*with_dtw, template, karcher, threads, matrix, peak)
