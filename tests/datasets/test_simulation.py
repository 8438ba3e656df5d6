import pytest

from ernbench.datasets.simulation import equation5
from ernbench.scores import label_free


def test_equation_5_has_the_papers_variance():
    assert label_free.variance(equation5(4000, 136, 1)) == pytest.approx(0.6845, rel=0.04)
