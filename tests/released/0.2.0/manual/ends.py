import numpy as np

import ernbench

rng = np.random.default_rng(0)
days = np.arange(150.0)
peaks = [30, 75, 120] + rng.normal(0, 3, size=(12, 3))
waves = [np.exp(-(((days[:, None] - own) / 8) ** 2)) @ [1.0, 0.7, 1.3] for own in peaks]
records = [wave[:100] for wave in waves[:4]] + waves[4:]  # four stop before the third wave

result = ernbench.align(records, ends="open")
print(result.observed.sum(axis=1))  # how many points of the template each record covers

months = np.arange(1, 13)
wettest = rng.normal(0.5, 1, size=(20, 1))  # about the turn of the year
rain = np.exp(2 * np.cos(2 * np.pi * (months - wettest) / 12))

seasons = ernbench.align(rain, t=months, ends="periodic")
print(seasons)  # says that the period is 12

delayed = np.tanh((days - 75 - np.array([[-10], [0], [10]])) / 8)
delays = ernbench.align(delayed, method="shift").warp_times - days
print(delays[:, 0])  # -10, 0 and 10

marks = peaks[4:].copy()  # in the units of t, or else in samples
marks[0, 1] = np.nan  # one was not marked

marked = ernbench.align(waves[4:], landmarks=marks)
print(marked.to_template(marks))  # the same in every row
