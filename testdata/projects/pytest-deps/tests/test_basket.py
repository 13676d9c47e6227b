from basket import total, year


def test_reads_the_year():
    assert year("2024-02-29") == 2024


def test_several_items():
    assert total(5, 3) == 15
