"""Fore-and-aft force in eight running steps: is a harder step only larger, or timed otherwise?"""

import numpy as np
from matplotlib.figure import Figure

import ernbench
from ernbench.datasets import annotated

forces = annotated.load("force")[0][:, 0]
stance = np.linspace(0, 100, forces.shape[1])
steps = ["first four"] * 4 + ["last four"] * 4  # the force grows from step to step

result = ernbench.align(forces, t=stance)
found = ernbench.compare(result, steps)
print(found)  # with four curves a group, no p-value can be much below 0.03
print(found.methods())

figure = Figure(figsize=(7, 2.4), layout="constrained")
before, after, timing = figure.subplots(1, 3)
result.plot(group=steps, panel="curves", ax=before)
found.plot(ax=[after, timing])
for axes in (before, after, timing):
    axes.set_xlabel("stance (%)")
figure.savefig("force.png", dpi=200)
