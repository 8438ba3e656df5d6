import numpy as np
import pandas as pd

from tests.sheets import peaks


def test_curves_of_unequal_length_are_written_on_one_grid(cli):
    parts = [
        pd.DataFrame(
            {
                "id": f"c{n}",
                "group": n % 2,
                "time": 100 * n + np.arange(n),
                "y": peaks(np.linspace(0, 10, n), [at])[0],
            }
        )
        for n, at in ((40, 4), (61, 5), (80, 6))
    ]
    pd.concat(parts).to_csv("long.csv", index=False)
    assert cli("align", "long.csv")[0] == 0
    aligned, template, summary = (
        pd.read_csv(f"aligned/{x}.csv") for x in ("aligned", "template", "summary")
    )
    wide = aligned.pivot(index="time", columns="id", values="y")
    assert wide.notna().all(axis=None) and wide.index.tolist() == template.time.tolist()
    assert np.ptp(wide.idxmax()) <= 1 and aligned.groupby("id").group.first().tolist() == [0, 1, 0]
    assert summary.duration.tolist() == [39, 60, 79] and summary.group.tolist() == [0, 1, 0]
    assert cli("score", "long.csv", "aligned/warps.csv", "--units", "time")[0] == 0
