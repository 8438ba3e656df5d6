import numpy as np

import ernbench

rng, t = np.random.default_rng(0), np.linspace(0, 100, 101)
groups = np.repeat(["control", "patient"], 20)
peaks = rng.normal(np.where(groups == "patient", 54, 46), 4)[:, None]
X = rng.normal(1, 0.1, (40, 1)) * np.exp(-(((t - peaks) / 10) ** 2))
result = ernbench.align(X, t=t)

found = ernbench.compare(result, groups)  # or pass X, or a table and a column's name
print(found)  # in words, with the effect in your units
print(found.amplitude_p, found.timing_p, found.intervals)
found.plot(width="column").savefig("groups.pdf")

components = result.pca("phase", n_components=2)  # or "amplitude", or "joint" for both
print(components.explained_variance_ratio, components.scores[:3])
modes = components.modes([-1, 0, 1])  # curves, so many standard deviations along each component
components.transform(X[:2], t=t)  # aligns new curves, and gives their scores
components.plot().savefig("modes.png")

clusters = ernbench.cluster(np.vstack([X, X + np.roll(X, 30, axis=1)]), k=2)
print(clusters.labels, clusters.silhouettes)
clusters.plot().savefig("clusters.png")  # each cluster's aligned curves and its template

table = result.table()  # a row a curve: covariates, distances, largest shift and outlier
print(table[table.outlier])
median = result.median()  # the geometric median of the aligned curves
