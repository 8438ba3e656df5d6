import numpy as np

import ernbench

rng = np.random.default_rng(0)
t = np.linspace(0, 1, 200) ** rng.uniform(0.6, 1.6, size=(20, 1))
X = np.sin(3 * np.pi * t) ** 2 * t + rng.normal(0, 0.02, size=t.shape)

result = ernbench.align(X)  # result.aligned, result.warps, result.template
print(result, result.check())  # what it found, and the timing error to expect
result.plot().savefig("alignment.png")
