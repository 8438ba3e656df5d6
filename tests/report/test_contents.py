from ernbench.report.results import gather
from tests.report.stored import record


def test_many_methods_curves_are_drawn_a_few_at_a_time():
    from ernbench.report.contents import sections

    stored = [record("A", f"m{k}", 0.5, recipe=str(k)) for k in range(10)]
    files = {one.key: one.method for one in stored}
    (curves,) = (s for s in sections(gather(stored, "m9"), files, None) if s.title == "Curves")
    assert [list(picture.draw.args[1]) for picture in curves.pictures] == [
        ["m9", "m0", "m1", "m2", "m3"],
        ["m4", "m5", "m6", "m7", "m8"],
    ]
