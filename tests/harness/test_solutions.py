import numpy as np
import pytest

from ernbench.harness.run import run_suite
from ernbench.harness.suite import load_suite
from ernbench.records import load_run
from tests.runs import SETTINGS


@pytest.mark.slow
@pytest.mark.parametrize(("protocol", "split"), [("inductive", "TRAIN"), ("joint", "TEST")])
def test_a_method_is_fitted_on_the_split_that_the_protocol_names(home, protocol, split):
    """The classifier's models, one for each class, learn from the training split in any case."""
    settings = "methods=faulty:Tells", "datasets=A", f"protocol={protocol}", "classify=true"
    assert run_suite(load_suite([*SETTINGS, *settings]), say=lambda _: None)
    (record,) = load_run(home / "out")
    told = [float(line.split()[1]) for line in record.log.splitlines() if line.startswith("fit")]
    train, fitted = (np.loadtxt(f"data/A/A_{name}.tsv")[:, 1:] for name in ("TRAIN", split))
    assert told[-3:] == pytest.approx([fitted[:8].sum(), train[8:].sum(), train[:8].sum()])
    assert set(told[1:-2]) == {told[1]}  # a short fit is timed several times
