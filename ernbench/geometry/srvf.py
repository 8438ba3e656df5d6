"""Square-root velocity functions, for NumPy arrays and torch tensors alike.

A sampled curve is piecewise linear, so its SRVF is constant on each of its N = T - 1 cells.
"""

from array_api_compat import array_namespace, device

from ernbench.geometry.warps import Array, warp


def srvf(curves: Array) -> Array:
    """q = f′/√|f′| of (n, channels, T) curves, as (n, channels, N)."""
    xp = array_namespace(curves)
    slope = (curves[..., 1:] - curves[..., :-1]) * (curves.shape[-1] - 1)
    if curves.shape[1] == 1:
        return xp.copysign(xp.sqrt(xp.abs(slope)), slope)
    speed = xp.linalg.vector_norm(slope, axis=1, keepdims=True)
    return slope / xp.sqrt(xp.where(speed > 0, speed, 1.0))


def integral(q: Array) -> Array:
    """The running integral of q, as (n, channels, N + 1)."""
    return array_namespace(q).cumulative_sum(q / q.shape[-1], axis=-1, include_initial=True)


def act(integrals: Array, warps: Array) -> Array:
    """Q, the mean of (q∘γ)·√γ′ over each cell of the warps' grid, from `integral(q)`.

    Averaging, unlike sampling q at γ(t), lets no steep warp skip a feature.
    """
    return between(warp(integrals, warps), warps)


def between(reached: Array, warps: Array) -> Array:
    """`act`, from the values that the integrals have where the warps point."""
    xp = array_namespace(reached)
    rise = warps[:, 1:] - warps[:, :-1]
    scale = xp.sqrt(rise.shape[1] / rise.clip(1e-12, None))
    return (reached[..., 1:] - reached[..., :-1]) * scale[:, None, :]


def coarsen(q: Array, cells: int) -> Array:
    """q averaged onto another number of cells."""
    grid = array_namespace(q).linspace(0, 1, cells + 1, dtype=q.dtype, device=device(q))
    return act(integral(q), grid[None])


def inner(first: Array, second: Array) -> Array:
    """The L² inner product over the last two axes, channels and cells."""
    return array_namespace(first).sum(first * second, axis=(-2, -1)) / first.shape[-1]


def elastic_variance(q: Array, moved: Array, means: Array = None) -> Array:
    """mean ‖q‖² − ‖mean Q‖²: the mean squared distance to the best cell-wise constant template.

    Given the mean Q of each curve's class as `means`, it is the variance within classes.
    """
    if means is None:
        means = array_namespace(q).mean(moved, axis=0, keepdims=True)
    return inner(q, q).mean() - inner(means, means).mean()
