"""One heartbeat from each of 176 people: which beats are unusual, and how do the rest vary?"""

import numpy as np
from scipy.stats import iqr

import ernbench
from ernbench.datasets import annotated

beats, marks = annotated.load("ecg-ii-window")
milliseconds = np.linspace(0, 880, beats.shape[2])

result = ernbench.align(beats[:, 0], t=milliseconds)
print(result)
result.plot().savefig("ecg-alignment.png")

# The cardiologists' marks were not used, so they show whether the beats line up.
t_peaks = 880 * marks[:, 7]
moved = result.to_template(t_peaks)
spread_before, spread_after = iqr(t_peaks), iqr(moved)
print(f"The middle half of the T peaks spanned {spread_before:.0f} ms, and now {spread_after:.0f}.")
print(f"{np.sum(abs(moved - np.median(moved)) > 40)} of them are still over 40 ms from the rest.")

table = result.table()
print(table[table.outlier].round(2))

timing = result.pca("phase")
print(timing)
timing.plot().savefig("ecg-timing.png")
