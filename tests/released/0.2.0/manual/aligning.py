import numpy as np
import pandas as pd

import ernbench

rng = np.random.default_rng(0)
minutes = np.linspace(0, 10, 120)
peaks = rng.normal(5, 0.8, size=(20, 1))
signal = np.exp(-((minutes - peaks) ** 2)) + rng.normal(0, 0.05, size=(20, 120))
table = pd.DataFrame(signal, index=[f"run{k}" for k in range(20)], columns=minutes)

result = ernbench.align(table)
print(result)  # what it chose, and how far the curves moved
print(result.check())  # the timing error to expect, in minutes
result.to_frame().to_csv("aligned-runs.csv")
result.plot().savefig("runs.png")

model = ernbench.make(max_shift=3).fit(table[:15])  # at most three minutes
model.save("runs.model")
later = ernbench.load("runs.model").transform(table[15:])

from sklearn.neighbors import KNeighborsClassifier

train, test = signal[:15] * np.resize([1, -1], (15, 1)), signal[15:]
labels = np.resize(["peak", "dip"], 15)

ernbench.NearestTemplate("dpa").fit(train, labels).predict(test)

neighbours = KNeighborsClassifier(1, metric="precomputed")
neighbours.fit(ernbench.distances(train), labels).predict(ernbench.distances(test, train))
