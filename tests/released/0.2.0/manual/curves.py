import numpy as np
import pandas as pd

import ernbench

rng = np.random.default_rng(0)
minutes = np.arange(120) / 10
peaks = rng.normal(np.repeat([5, 6], 10), 0.6)[:, None]
signal = np.exp(-((minutes - peaks) ** 2)) + rng.normal(0, 0.03, size=(20, 120))
table = pd.DataFrame(signal, columns=minutes).rename_axis("id")
table.insert(0, "dose", np.repeat(["low", "high"], 10))
table.to_csv("curves.csv")

result = ernbench.align(ernbench.read("curves.csv"))
print(result)
