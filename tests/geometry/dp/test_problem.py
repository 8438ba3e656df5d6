from ernbench.geometry.dp.problem import moves


def test_the_number_of_moves():
    assert [len(moves(step)) for step in (1, 7, 10)] == [1, 35, 63]
