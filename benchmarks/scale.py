"""Training speed, memory and long series: `python benchmarks/scale.py [STUDY]`."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from common import curves, main, race  # isort: skip (it sets the thread counts)


import ernbench
from ernbench.datasets.simulation import warped
from ernbench.geometry.warps import resample


def training_step() -> None:
    import torch

    from ernbench.nn.losses import elastic_loss
    from ernbench_baselines.dtan.cpab import flow

    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from oracles import PlainErn

    def stepper(module: Any, loss: Any) -> Any:
        optimiser = torch.optim.Adam(module.parameters(), 1e-4, fused=True)
        return lambda: (optimiser.zero_grad(), loss().backward(), optimiser.step())

    batch = torch.tensor(curves("MixedShapesRegularTrain")[:32, None], dtype=torch.float32)
    for kernel in (1.0, 0.25):
        fused = ernbench.make("ern", kernel=kernel).build(1, 1024)  # type: ignore[attr-defined]
        steps = (
            stepper(m, lambda m=m: elastic_loss(batch, m(batch), None))
            for m in (fused, PlainErn(fused))
        )
        (mine, plain), _ = race(*steps, rounds=4)
        print(f"kernel={kernel}: {mine:.3f} s against {plain:.3f} plain, {plain / mine:.1f}x")
    for name in ("ECG200", "Yoga"):
        X = curves(name)[:64]
        model: Any = ernbench.make("dtan", epochs=30, lr=1e-3).fit(X)
        batch = torch.tensor(X[:, None], dtype=torch.float32)
        thetas = [t.detach().requires_grad_() for t in model.module_.train().unroll(batch)[1]]
        (step, flows), _ = race(
            stepper(model.module_, partial(model.loss, batch, None)),
            lambda ts=thetas, n=X.shape[1]: sum(flow(t, n).sum() for t in ts).backward(),
        )
        print(f"DTAN on {name}: the flow takes {flows / step:.0%} of a step of {step:.3f} s")


def _alone(title: str, setup: str, work: str) -> None:
    """Time one statement in a new process, and report that process's peak memory."""
    code = f"""
import time, numpy as np, ernbench
from ernbench.datasets.simulation import warped
from ernbench.harness.worker import peak_memory_mb
{setup}
before, start = peak_memory_mb(), time.perf_counter()
{work}
print(f"{{time.perf_counter() - start:.2f}} s, peak {{peak_memory_mb():.0f}} MB,", end=" ")
print(f"{{before:.0f}} MB before the call, input {{X.nbytes / 1e6:.0f}} MB")
"""
    print(title, end=": ", flush=True)
    subprocess.run([sys.executable, "-W", "ignore", "-c", code], check=True)


def memory() -> None:
    train = "ernbench.make('ern', epochs=2, batch_size=64).fit(X)"
    _alone("ern training, T=2048, batch 64", "X = warped(128, 2048, 0)[0]", train)
    many = "X = np.tile(warped(1000, 128, 0, noise=0.02)[0], ({}, 1))"
    warm = "ernbench.align(X[:3, :20], 'dpa')"
    for thousands in (10, 100):
        setup = f"{many.format(thousands)}; {warm}"
        _alone(f"dpa, {thousands},000 curves", setup, "ernbench.align(X, 'dpa', template=X[0])")
    for method in ("ern", "ern-cascade"):
        with tempfile.TemporaryDirectory() as folder:
            ernbench.make(method, epochs=1).fit(warped(64, 128, 0)[0]).save(f"{folder}/model")
            setup = f"{many.format(100)}; model = ernbench.load({folder!r} + '/model')"
            _alone(f"{method}, 100,000 new curves", setup, "model.align(X)")
    pair = f"X = warped(2, 100_000, 0, 'chirp', noise=1e-5)[0]; {warm}"
    _alone("one pair, T=100,000", pair, "ernbench.align(X[1:], 'dpa', template=X[0])")


def multiscale() -> None:
    sets = {name: curves(name)[:60] for name in ("MixedShapesRegularTrain", "Worms", "ACSF1")}
    sets |= {name: curves(name, "TEST", True)[:40] for name in ("HouseTwenty", "Rock")}
    for name in ("MixedShapesRegularTrain", "Rock"):
        sets[f"{name}, resampled"] = resample(sets[name][:40], 4096)
    for name, X in sets.items():
        options = {"method": "dpa", "smoothing": 0, "n_jobs": 1}
        mean = ernbench.align(X[::2], search="multiscale", tol=0.02, **options).template
        align = partial(ernbench.align, X[1::2], template=mean, **options)
        (slow, fast), results = race(*(partial(align, search=s) for s in ("exact", "multiscale")))
        exact, near = (result.amplitude_distances.mean() for result in results)
        auto = ernbench.make(template=mean, **options).fit(X[1::2]).details()["search"]
        print(
            f"{name} T={X.shape[1]}: {slow / len(X[1::2]) * 1e3:.2f} ms exact, {slow / fast:.1f}x, "
            f"distance {near / exact - 1:+.1%}; auto picks {auto}"
        )


if __name__ == "__main__":
    main(training_step, memory, multiscale)
