"""CPAB warps: the flow of a continuous piecewise-affine velocity, in closed form with its gradient.

In cell c of P the velocity is v(x) = a·x + b. Every formula is written so that it holds at a = 0,
where training starts.
"""

import math
from functools import cache
from typing import Any

import numpy as np
import torch
from scipy.linalg import null_space
from torch import Tensor

from ernbench.geometry.compiling import compiler

_SMALL = 1e-4  # below this, a ratio that tends to 0/0 is taken from its series
_compiled = compiler()


@cache
def basis(cells: int) -> np.ndarray:
    """An orthonormal (2P, P − 1) basis of the (a, b) that are continuous and vanish at the ends."""
    constraints = np.zeros((cells + 1, cells, 2))
    for c in range(cells):
        constraints[c, c] = c / cells, 1.0
        constraints[c + 1, c] = -(c + 1) / cells, -1.0
    return null_space(constraints.reshape(cells + 1, -1))


@cache
def prior_precision(cells: int, smoothness: float, variance: float) -> np.ndarray:
    """(BᵀKB)⁻¹, the precision of the authors' smoothness prior on θ."""
    centres = np.linspace(-1, 1, 2 * cells)
    kernel = (2 * cells * variance) ** 2 * np.exp(-2 * abs(centres[:, None] - centres) / smoothness)
    return np.linalg.inv(basis(cells).T @ kernel @ basis(cells))


@_compiled
def _follow(field: np.ndarray, x: float, crossed: np.ndarray) -> tuple[float, int, int]:
    """Flow x for unit time. Returns φ and the first and last cell visited.

    For each cell visited, `crossed` gets ∂φ/∂a and ∂φ/∂b.
    """
    cells = len(field)
    c = start = min(int(x * cells), cells - 1)
    step = 1 if field[c, 0] * x + field[c, 1] >= 0 else -1
    time_left = 1.0
    while True:
        a, b = field[c, 0], field[c, 1]
        edge = (c + 1 if step > 0 else c) / cells
        v_here, v_edge = a * x + b, a * edge + b
        if not 0 <= c + step < cells or v_here * step <= 0 or v_edge * step <= 0:
            break
        if abs(edge - x) >= time_left * max(abs(v_here), abs(v_edge)):  # too far even at top speed
            break
        naive = (edge - x) / v_here
        r = a * naive
        if abs(r) < _SMALL:
            tau = naive * (1 - r / 2 + r * r / 3)
            bend = 0.5 - 2 * r / 3 + 0.75 * r * r
        else:
            log = math.log(v_edge / v_here)
            tau = log / a
            bend = (log - r * v_here / v_edge) / (r * r)
        if tau >= time_left:
            break
        crossed[c, 1] = naive / v_edge
        crossed[c, 0] = x * naive / v_edge + naive * naive * bend
        x = edge
        time_left -= tau
        c += step
    z = a * time_left
    if abs(z) < _SMALL:
        grown = time_left * (1 + z / 2 + z * z / 6)
        bend = 0.5 + z / 3 + z * z / 8
    else:
        e = math.expm1(z)
        grown = e / a
        bend = (z * (e + 1) - e) / (z * z)
    end = x + v_here * grown
    for k in range(start, c, step):
        crossed[k, 0] *= a * end + b
        crossed[k, 1] *= a * end + b
    crossed[c, 0] = x * grown + v_here * time_left * time_left * bend
    crossed[c, 1] = grown
    return end, min(start, c), max(start, c)


@_compiled
def _flow(fields: np.ndarray, length: int) -> np.ndarray:
    warps = np.empty((len(fields), length))
    scratch = np.empty(fields.shape[1:])
    for n, field in enumerate(fields):
        warps[n, 0], warps[n, -1] = 0.0, 1.0
        for j in range(1, length - 1):
            end, _, _ = _follow(field, j / (length - 1), scratch)
            warps[n, j] = min(max(end, 0.0), 1.0)
    return warps


@_compiled
def _flow_gradient(fields: np.ndarray, grad_warps: np.ndarray) -> np.ndarray:
    gradient = np.zeros(fields.shape)
    crossed = np.empty(fields.shape[1:])
    length = grad_warps.shape[1]
    for n, field in enumerate(fields):
        for j in range(1, length - 1):
            _, first, last = _follow(field, j / (length - 1), crossed)
            for c in range(first, last + 1):
                gradient[n, c, 0] += grad_warps[n, j] * crossed[c, 0]
                gradient[n, c, 1] += grad_warps[n, j] * crossed[c, 1]
    return gradient


class _Flow(torch.autograd.Function):
    """Runs on the CPU in float64, whatever the device of θ."""

    @staticmethod
    def forward(ctx: Any, theta: Tensor, length: int) -> Tensor:
        ctx.basis = basis(theta.shape[1] + 1)
        flat = np.einsum("nk,ck->nc", theta.detach().cpu().double().numpy(), ctx.basis, order="C")
        ctx.fields = flat.reshape(len(theta), -1, 2)
        return torch.from_numpy(_flow(ctx.fields, length)).to(theta)

    @staticmethod
    def backward(ctx: Any, grad_warps: Tensor) -> Any:  # type: ignore[override]
        flat = _flow_gradient(ctx.fields, grad_warps.cpu().double().contiguous().numpy())
        grad_theta = np.einsum("nc,ck->nk", flat.reshape(len(flat), -1), ctx.basis)
        return torch.from_numpy(grad_theta).to(grad_warps), None


def flow(theta: Tensor, length: int) -> Tensor:
    """The (n, length) warps of (n, P − 1) parameters; −θ gives their inverses."""
    return _Flow.apply(theta, length)
