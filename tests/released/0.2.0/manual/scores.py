import numpy as np

import ernbench

t = np.linspace(0, 1, 101)
powers = np.array([[0.8], [1.0], [1.25]])
X = np.sin(9 * t**powers)
peaks = (np.pi / 18) ** (1 / powers)  # when each curve has its first peak

result = ernbench.align(X)  # or warps from R, MATLAB or anything else
print(ernbench.score(X, result.warps, t=t, landmarks=peaks, true_warps=t**powers))

np.savez("curves.npz", X=X, t=t)
np.savetxt("warps.csv", 1 + 100 * result.warps, delimiter=",")  # in samples, as R counts them
np.savetxt("marks.csv", peaks)
