import pytest

from tests.report.stored import record, report
from tests.runs import RUN


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ["plan.json", "records/A/*.npz"])
def test_a_truncated_file_is_named_by_report_and_redone_by_run(home, cli, pattern):
    settings = [*RUN, "methods=dpa", "datasets=A"]
    cli(*settings)
    (path,) = (home / "out").glob(pattern)
    path.write_bytes(path.read_bytes()[:100])
    status, output = cli("report", "out")
    assert status == 2 and f"{path.name} is damaged" in output
    assert cli(*settings)[0] == cli("report", "out")[0] == 0


def test_a_record_of_a_later_format_is_refused(tmp_path):
    with pytest.raises(ValueError, match="Upgrade"):
        report(tmp_path, [record("A", "m", 0.5, format=99)])
