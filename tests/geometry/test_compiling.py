import pytest

from tests.processes import python


@pytest.mark.slow
def test_a_kernel_runs_where_nothing_can_be_written():
    code = """
import tempfile, numpy
def read_only(*_, **__):
    raise PermissionError
tempfile.TemporaryFile = read_only  # how Numba tries each folder; root could write to any
from ernbench.geometry.dp import problem, reference
print(reference.solve(problem.Problem(), numpy.ones((1, 4)), numpy.ones((1, 4)))[1])
print(reference._fill.stats.cache_path)
"""
    assert python(code).split() == ["4.0", "None"]


@pytest.mark.slow
def test_an_edit_to_another_source_compiles_a_kernel_again(tmp_path):
    (tmp_path / "outer.py").write_text("""
from pathlib import Path
from inner import ANSWER
from ernbench.geometry.compiling import compiler
@compiler([Path(__file__).with_name("inner.py")])
def answer():
    return ANSWER
""")
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(f"ANSWER = {value}")
        assert (
            python("import outer; print(outer.answer())", PYTHONPATH=str(tmp_path)) == value + "\n"
        )
