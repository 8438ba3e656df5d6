import numpy as np

import ernbench

rng = np.random.default_rng(0)
weeks = np.arange(52.0)
peaks = rng.normal(26, 2, size=(20, 1))
cases = rng.uniform(0.8, 1.2, size=(20, 1)) * np.exp(-(((weeks - peaks) / 4) ** 2))

result = ernbench.align(cases + rng.normal(0, 0.02, size=cases.shape), t=weeks)
print(result)  # what it chose, and how far the curves moved
print(result.check())  # the timing error to expect, in weeks
