import pytest

from ernbench.report.folder import write_report
from ernbench.report.results import gather
from tests.report.stored import record, report


@pytest.mark.slow
def test_a_report_turns_to_its_reference(tmp_path):
    stored = [record(d, m, v) for d in "ABC" for m, v in (("dpa", 0.2), ("mine", 0.3), ("x", 0.6))]
    assert "The reference" not in report(tmp_path, stored)
    write_report([tmp_path], tmp_path / "report", None, reuse=True, reference="mine")
    text = (tmp_path / "report/report.md").read_text("utf-8")
    assert "The reference, mine, is beaten on warp error" in text and "by dpa (on 3 of 3)." in text
    assert "Speed is mine's time" in text and "| mine | x | 3 | 0 | 0 | 0.500 (" in text
    with pytest.raises(ValueError, match="Did you mean 'mine'"):
        gather(stored, "mien")
