"""56 strides of one person, from a sensor on each shoe: do the two feet differ, and how?"""

import numpy as np
import pandas as pd

import ernbench
from ernbench.datasets import annotated

strides = annotated.load("gait-gyr")[0][:, 0]
percent = np.linspace(0, 100, strides.shape[1])
frame = pd.DataFrame(strides, columns=percent)
frame.insert(0, "stride", range(len(frame)))
frame.insert(1, "foot", ["left"] * 27 + ["right"] * 29)

feet = ernbench.compare(frame, "foot")
print(feet)
print(feet.intervals.round(3))
feet.plot(width="column").savefig("gait-feet.pdf")

# Without the labels, two clusters of strides cut across the feet.
kinds = ernbench.cluster(frame, 2)
print(kinds)
print(pd.crosstab(kinds.labels, frame.foot, rownames=["cluster"]))
kinds.plot().savefig("gait-kinds.png")
