import pytest

import ernbench
from tests.families import each_method


@each_method("dpa", "softdtw", "dba")
def test_template_methods_align(X, method):
    scores = ernbench.align(X, method).scores()
    assert scores["centred_variance"] < 0.05 * scores["variance_before"]


@pytest.mark.parametrize("option", ["groups", "lam"])
def test_an_option_that_resembles_none_gets_the_list(option):
    with pytest.raises(ValueError, match="The choices are .*max_shift, .*penalty"):
        ernbench.make(**{option: 1})
