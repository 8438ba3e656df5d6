import pytest

import ernbench
from ernbench.contract import check_method
from ernbench.methods.registry import methods
from tests.families import each_method
from tests.processes import ROOT, python


@each_method(*methods())
def test_every_method_keeps_the_contract(method):
    if method in ("fdasrsf", "fdars", "gdtw"):
        pytest.importorskip(method)
    if method in ("msm", "shapedba"):  # aeon's kernels would take over a minute to compile
        options = "max_iter=1, window=0.2" + ", reach=1" * (method == "shapedba")
        code = (
            f"from ernbench.contract import *; check_method({method!r}, {options}); print('kept')"
        )
        assert python(code, NUMBA_DISABLE_JIT="1").strip() == "kept"
        return
    options = ernbench.make(method).get_params()
    check_method(
        method, **{key: 3 for key in ("epochs", "max_iter") if key in options and method != "dpa"}
    )


def test_refinement_and_the_example_keep_the_contract(monkeypatch):
    monkeypatch.chdir(ROOT / "examples")
    check_method("landmark:Landmark")
    check_method("landmark:Landmark", refine=4)


def test_the_contract_catches_a_method_that_looks_at_its_batch():
    with pytest.raises(AssertionError, match="its batch"):
        check_method("tests.faulty:Peeking")
