"""Each network on a GPU and on one core of the same machine: `python benchmarks/gpu.py`."""

from functools import partial

from common import main, race

NETWORKS = "ern", "ern-tl", "ern-tl-all", "ern-cascade", "srvfregnet", "dtan", "rf-dtan"


def networks() -> None:
    """Seconds to train for five epochs on 256 curves of 512 samples, and to warp 4,096 new ones."""
    import torch

    import ernbench
    from ernbench.datasets.simulation import warped

    print(torch.cuda.get_device_name(), "torch", torch.__version__)
    X, new = warped(256, 512, 0, noise=0.02)[0], warped(4096, 512, 1, noise=0.02)[0]
    print("| Method | Fit, CPU | Fit, GPU | New curves, CPU | New curves, GPU |")
    for name in NETWORKS:
        models = [ernbench.make(name, epochs=5, device=device) for device in ("cpu", "cuda")]
        models[1].fit(X)  # the GPU's libraries load on first use
        fits = race(*(partial(model.fit, X) for model in models), rounds=2)[0]
        warps = race(*(partial(model.warps, new) for model in models), rounds=2)[0]
        print(f"| `{name}` |", " | ".join(f"{x:.2g}" for x in [*fits, *warps]), "|", flush=True)
    default = ernbench.make().fit(X)
    fit, warps = race(partial(default.fit, X), partial(default.warps, new), rounds=2)[0]
    print(f"| `elastic` | {fit:.2g} | | {warps:.2g} | |")


if __name__ == "__main__":
    main(networks)
