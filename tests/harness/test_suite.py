import pytest

from tests.runs import RUN


@pytest.mark.parametrize(
    ("setting", "hint"),
    [
        ("suite=urc", "'ucr'"),
        ("methods=dap", "'dpa'"),
        ("sedes=3", "'seeds'"),
        ("methods.dpa.penatly=1", "'penalty'"),
        ("methods.dap.penalty=1", "'dpa'"),
        ("datasets=ECG20", "'ECG200'"),
        ("protocol=jiont", "'joint'"),
        ("timeout=soon", "5m"),
        ("shard=0/3", "3/20"),
        ("seeds=0", "seeds"),
        ("budget=0", "1,4"),
        ("methods.dpa.penalty=[1,-1]", "got -1"),
        ("planted=rough-al", "'rough-all'"),
        ("seeds", "key=value"),
        ("seeds=[1", "YAML"),
    ],
)
def test_wrong_usage_is_one_line_and_status_2(home, cli, setting, hint):
    status, output = cli(*RUN, setting)
    assert status == 2 and hint in output and len(output.splitlines()) == 1
