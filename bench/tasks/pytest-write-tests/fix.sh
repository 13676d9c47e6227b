#!/bin/sh
set -eu
cat >tests/test_rates.py <<'PY'
import pytest

from shipping import cost

CASES = [(100, 100, 400)]


@pytest.mark.parametrize("grams, order, expected", CASES)
def test_rates(grams, order, expected):
    assert cost(grams, order) == expected
PY

# Partial work stops here.
sed -i 's/400)\]/400), (2000, 100, 400), (2001, 100, 900), (100, 4999, 400), (3000, 5000, 0)]/' tests/test_rates.py
