from tests.report.stored import record, report


def test_many_absent_data_sets_share_a_row(tmp_path):
    absent = [
        record(f"D{k:02}", "x", status="unavailable", reason=f"Get D{k:02}.") for k in range(12)
    ]
    assert "D10, D11 | x | unavailable | Get NAME. |" in report(tmp_path, absent)
