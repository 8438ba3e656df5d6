import os
from unittest.mock import Mock

import numpy as np
import pytest

import ernbench
from tests.runs import run


def test_a_fault_in_the_code_is_not_called_wrong_usage(cli, X, monkeypatch):
    np.save("in.npy", X)
    for fault in (ValueError, TypeError):
        monkeypatch.setattr(ernbench.Alignment, "scores", Mock(side_effect=fault("a bug")))
        with pytest.raises(fault, match="a bug"):
            cli("align", "in.npy")
    assert cli("align", "in.npy", "penalty=-1")[0] == cli("align", "in.npy", "penalty")[0] == 2


@pytest.mark.slow
def test_a_console_that_lacks_characters_still_gets_the_report(home):
    (home / "suite.yaml").write_text("datasets: [A]\nmethods: {γ: {method: none}}\n", "utf-8")
    status, output = run(env=os.environ | {"PYTHONIOENCODING": "cp1252"}, encoding="cp1252")
    assert status == 0 and "\\u03b3" in output and "-----" in output
