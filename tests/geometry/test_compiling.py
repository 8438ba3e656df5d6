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


@pytest.mark.slow
def test_an_emptied_cache_or_a_full_disk_costs_only_time(tmp_path):
    (tmp_path / "kernel.py").write_text("""
from ernbench.geometry.compiling import compiler
@compiler()
def answer():
    return 7
""")
    code = "import kernel; print(kernel.answer(), sum(kernel.answer.stats.cache_hits.values()))"
    full = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)); "
    where = {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": str(tmp_path)}
    assert [python(start + code, **where) for start in (full, "")] == ["7 0\n"] * 2
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    assert [python(code, **where) for _ in range(2)] == ["7 0\n", "7 1\n"]
