import json

import pytest

import ernbench
from ernbench import catalogue
from ernbench.analysis.tuning import search, space_of
from ernbench.harness import shipped
from ernbench.methods.registry import methods
from tests.runs import jobs


@pytest.mark.parametrize("method", list(methods()))
def test_shipped_settings_come_from_four_tries_of_todays_search(method):
    model, stored = ernbench.make(method), json.loads(shipped.STORED.read_text()).get(method, [])
    errors = iter(attempt["error"] for attempt in stored)
    tries = search(space_of(model), 4, lambda _: next(errors))
    assert [attempt.options for attempt in tries] == [attempt["options"] for attempt in stored]
    assert len(tries) == 4 * (catalogue.entry(model).benchmark_role != "control")


def test_shipped_settings_give_way_to_an_entrys_own(small_home):
    settings = "methods=dpa,shift", "budget=shipped", "methods.shift.smoothing=0.3"
    first, second = (job.method for job in jobs(*settings))
    assert first.params == shipped.settings("dpa") != {} and not first.changed
    assert second.params == {"smoothing": 0.3}
