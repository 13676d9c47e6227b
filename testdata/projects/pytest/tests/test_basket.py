from basket import total


def test_nothing_costs_nothing():
    assert total(0, 0) == 0


def test_several_items():
    assert total(5, 3) == 15
