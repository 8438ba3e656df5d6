import ernbench
from ernbench import catalogue
from ernbench_baselines.dpa import DPA


def test_the_catalogue_inherits_all_but_the_role():
    class Mine(DPA):
        preload = ("json",)

    entry = catalogue.entry(Mine(penalty=1))
    assert (entry.benchmark_role, entry.relative_cost, entry.preload) == ("rival", 1, ("json",))
    assert list(entry.candidates()) == ["penalty"]
    assert catalogue.entry(DPA()).benchmark_role == "reference"
    assert catalogue.entry(ernbench.make("dtan")).preload == ("torch._dynamo",)
