"""Naive versions of the kernels, short enough to check by eye."""

from math import gcd

import numpy as np
from scipy.integrate import solve_ivp
from torch import nn


def move_gain(q1, q2):
    """N·⟨q1, q2⋆γ⟩ for the straight warp between two stretches of (channels, cells) SRVFs."""
    a, b = q1.shape[1], q2.shape[1]
    return np.sum(np.repeat(q1, b, axis=1) * np.repeat(q2, a, axis=1)) / np.sqrt(a * b)


def best_value(q1, q2, max_step, penalty=0.0, allowed=lambda i, j: True):
    """The largest ⟨q1, q2⋆γ⟩ less the penalty, over lattice paths, in float64."""
    cells = q1.shape[1]
    steps = range(1, max_step + 1)
    moves = [(a, b) for a in steps for b in steps if gcd(a, b) == 1]
    best = {(0, 0): 0.0}
    for i in range(1, cells + 1):
        for j in range(1, cells + 1):
            values = [
                best[i - a, j - b]
                + move_gain(q1[:, i - a : i], q2[:, j - b : j])
                - penalty * a * (1 - np.sqrt(b / a)) ** 2
                for a, b in moves
                if (i - a, j - b) in best
            ]
            if values and allowed(i, j):
                best[i, j] = max(values)
    return best[cells, cells] / cells


def cell_means(q, warp, fine=4000):
    """The mean of (q∘γ)·√γ′ over each cell, by sampling it densely."""
    cells = len(q)
    t = (np.arange(cells * fine) + 0.5) / (cells * fine)
    reached = np.interp(t, np.linspace(0, 1, cells + 1), warp)
    root = np.repeat(np.sqrt(np.diff(warp) * cells), fine)
    values = q[np.minimum((reached * cells).astype(int), cells - 1)] * root
    return values.reshape(cells, fine).mean(axis=1)


def ode_flow(field, points):
    def velocity(_, x):
        cell = np.clip((x * len(field)).astype(int), 0, len(field) - 1)
        return field[cell, 0] * x + field[cell, 1]

    return solve_ivp(velocity, (0, 1), points, rtol=1e-10, atol=1e-12).y[:, -1]


class PlainErn(nn.Module):
    """ElasticRegNet in torch's own layers, with the weights of a fused one."""

    def __init__(self, fused):
        super().__init__()
        convs = fused.features[0], fused.features[3], fused.head.conv
        norms = fused.features[2], fused.features[5], fused.head.norm
        self.layers = nn.Sequential()
        for conv, norm in zip(convs, norms, strict=True):
            outputs, inputs, width = conv.weight.shape
            plain = nn.Conv1d(inputs, outputs, width, padding=width // 2), nn.BatchNorm1d(outputs)
            for layer, source in zip(plain, (conv, norm), strict=True):
                layer.to(conv.weight.dtype).load_state_dict(source.state_dict())
            self.layers.extend([plain[0], nn.ReLU(), plain[1]])

    def forward(self, curves):
        rises = self.layers(curves).mean(dim=2)[:, 1:].softmax(dim=1)
        return nn.functional.pad(rises.cumsum(dim=1), (1, 0))


def paths(start, cells, max_step):
    """Every path from a point to the last row or column, as a list of points."""
    if cells in start:
        yield [start]
        return
    for a in range(1, min(max_step, cells - start[0]) + 1):
        for b in range(1, min(max_step, cells - start[1]) + 1):
            if gcd(a, b) == 1:
                for rest in paths((start[0] + a, start[1] + b), cells, max_step):
                    yield [start, *rest]


def least_open_objective(q1, q2, max_step, penalty, share, prices):
    """The least of misfit, penalty and the prices of what is left out, over every open path."""
    cells, (of_template, of_curve, toll, lean, most, long) = q1.shape[1], prices
    whole = (np.sum(q1**2) + np.sum(q2**2)) / 2

    def left_out(template, curve):
        time = curve.shape[1] / cells
        price = of_template * np.sum(template**2) + toll * whole * bool(template.size + curve.size)
        price += (of_curve + (1 - of_curve) * time) * np.sum(curve**2)
        return price if time <= most else np.inf

    def objective(path):
        (i0, j0), (i1, j1) = path[0], path[-1]
        total = left_out(q1[:, :i0], q2[:, :j0]) + left_out(q1[:, i1:], q2[:, j1:])
        total += lean * whole * min(i0 / cells / long, 1) ** 2
        total += np.sum(q1[:, i0:i1] ** 2) + np.sum(q2[:, j0:j1] ** 2)
        for (i, j), (k, m) in zip(path, path[1:], strict=False):
            total -= 2 * move_gain(q1[:, i:k], q2[:, j:m])
            total += 2 * penalty * (np.sqrt(k - i) - np.sqrt((m - j) * share)) ** 2 / np.sqrt(share)
        return total

    starts = {(k, 0) for k in range(cells)} | {(0, k) for k in range(cells)}
    return min(objective(path) for start in starts for path in paths(start, cells, max_step))


def hidden_markov(likelihood, steps):
    """The posterior of a chain that moves on by k points with chance steps[k], and the logarithm
    of its likelihood, by dense products. `likelihood` is (rows, points)."""
    rows, points = likelihood.shape
    move = sum(chance * np.eye(points, k=k) for k, chance in enumerate(steps))
    forward, backward = likelihood.astype(float), np.ones(likelihood.shape)
    for j in range(1, rows):
        forward[j] *= forward[j - 1] @ move
        backward[-1 - j] = move @ (backward[-j] * likelihood[-j])
    total = forward[-1].sum()
    return forward * backward / total, np.log(total)
