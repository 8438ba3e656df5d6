from itertools import combinations

import pandas as pd
import pytest

from ernbench.report.figures import pareto
from tests.report.stored import record, report


@pytest.mark.slow
def test_figures_have_no_type_3_fonts(tmp_path):
    report(
        tmp_path, [record(name, method, k + 1.0) for name in "AB" for k, method in enumerate("xyz")]
    )
    figures = [path.read_bytes() for path in tmp_path.glob("report/figures/*.pdf")]
    assert figures and not any(b"/Type3" in content for content in figures)


@pytest.mark.parametrize("slowest", [0.0011, 0.015, 300])
def test_the_times_of_a_figure_can_be_read(slowest):
    times = [0.001, slowest]
    points = pd.DataFrame({"align_seconds": times, "total_seconds": times, "accuracy": [0.5, 0.6]})
    figure = pareto(points.set_axis(["x", "y"]), "accuracy", ["x", "y"])
    figure.draw_without_rendering()
    axes, (low, high) = figure.axes[0], figure.axes[0].get_xlim()
    shown = [x for x in axes.get_xticklabels(which="both") if low <= x.get_position()[0] <= high]
    boxes = [label.get_window_extent() for label in shown if label.get_text()]
    assert len(boxes) > 1 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))
