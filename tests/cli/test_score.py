import json

import pandas as pd
import pytest

import ernbench
from tests.known_warps import IDS, TIMES, X

pytestmark = pytest.mark.filterwarnings("error::ernbench.support.DataNote")


def test_the_command_scores_what_align_wrote(cli):
    pd.DataFrame(X, IDS, TIMES).to_csv("curves.csv")
    cli("align", "curves.csv", "-o", "out")
    assert "They fit units='time'" in cli("score", "curves.csv", "out/warps.csv")[1]
    printed = cli("score", "curves.csv", "out/warps.csv", "--units", "time", "--json")[1]
    assert json.loads(printed.splitlines()[0]) == pytest.approx(ernbench.align(X).scores())
