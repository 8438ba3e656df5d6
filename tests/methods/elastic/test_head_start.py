import pytest

from tests.processes import python

CODE = """
import time
from ernbench.methods.elastic import head_start, residuals
with head_start.compiling_beside() as is_first:
    for _ in range(600):
        if not head_start.awaits_cache(residuals._likelihood):
            break
        time.sleep(0.1)
print(is_first)
"""


@pytest.mark.slow
def test_a_second_process_fills_the_cache_once(tmp_path):
    assert [python(CODE, NUMBA_CACHE_DIR=str(tmp_path)) for _ in range(2)] == ["True\n", "False\n"]
