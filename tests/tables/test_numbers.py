from ernbench.tables.numbers import class_names, class_order


def test_labels():
    assert class_names(["1", "1.0", "1.0000000e+000", "cat"]) == ["1", "1", "1", "cat"]
    assert sorted(["b", "10", "-1", "2"], key=class_order) == ["-1", "2", "10", "b"]
