"""Records that no run made, and their report."""

from ernbench import records
from ernbench.records import Record, Row
from ernbench.report.folder import write_report


def record(dataset, method, *variances, seed=0, before=1.0, **fields):
    rows = [
        Row(
            label=str(k),
            n_train=5,
            n_test=5,
            length=9,
            channels=1,
            measures={
                "variance_before": before,
                "elastic_variance_before": before,
                "variance": v,
                "centred_variance": v,
                "elastic_variance": v,
                "warp_error": v,
                "warp_error_before": before,
                "warp_size": 0.1,
                "drift": 0.0,
                "fit_seconds": 2.0,
                "align_seconds": 1.0,
            },
        )
        for k, v in enumerate(variances)
    ]
    role = {"dpa": "reference", "ern": "subject"}.get(method, "rival")
    usual = {"status": "ok", "cpu": "One", "threads": 1, "finished": "2027", "recipe": "r"}
    return Record(
        suite="s",
        dataset=dataset,
        method=method,
        seed=seed,
        implementation="M",
        role=role,
        rows=rows,
        protocol="inductive",
        classes="all",
        timeout=60,
        **usual | fields,
    )


def report(tmp_path, stored, published=None):
    for one in stored:
        records.save(one, tmp_path)
    write_report([tmp_path], tmp_path / "report", published, reuse=False)
    return (tmp_path / "report/report.md").read_text()
