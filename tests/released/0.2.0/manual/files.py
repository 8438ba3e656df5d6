import numpy as np
import pandas as pd

import ernbench

t = np.linspace(0, 10, 50)
trials = [
    pd.DataFrame(
        {"subject": who, "trial": k, "age": age, "time": t, "knee": np.exp(-((t - at) ** 2))}
    )
    for who, k, age, at in [("ann", 1, 31, 4.0), ("ann", 2, 31, 5.0), ("bob", 1, 45, 6.0)]
]
pd.concat(trials).to_csv("gait.csv", index=False)

table = ernbench.read("gait.csv")
print(table)  # names the columns that are ids, time, values and covariates, and what was left out
result = ernbench.align(table)  # a table goes wherever X does
