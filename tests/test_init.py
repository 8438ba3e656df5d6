import pytest

from tests.processes import python


@pytest.mark.slow
def test_imports_are_lazy():
    printed = python("""
import sys, ernbench, ernbench.cli
print("numpy" in sys.modules, "numba" in sys.modules)
ernbench.align([[0, 1, 0, 0], [0, 0, 1, 0]]).scores()
print("torch" in sys.modules)
""")
    assert printed.split() == ["False"] * 3


@pytest.mark.slow
def test_a_network_does_not_load_numba():
    """It would add 60 MB to its memory."""
    printed = python("""
import sys, ernbench
ernbench.make("ern", epochs=1).fit([[0, 1, 0, 0, 0, 0, 0, 0], [0, 0, 1, 0, 0, 0, 0, 0]])
print("numba" in sys.modules)
""")
    assert printed.split() == ["False"]
