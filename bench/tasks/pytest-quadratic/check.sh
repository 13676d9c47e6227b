#!/bin/sh
set -eu
# Comparisons are counted, so that a busy machine cannot change the answer.
python3 - <<'PY'
from records import missing, unique
class Id(int):
    compared = 0
    __hash__ = int.__hash__
    def __eq__(self, other):
        Id.compared += 1
        assert Id.compared < 200_000, "still quadratic"
        return int(self) == int(other)
ids = lambda numbers: [Id(n) for n in numbers]
order = [n * 7919 % 3000 for n in range(3000)]
assert list(map(int, unique(ids(order + order)))) == order
assert list(map(int, missing(ids(order + order), ids(range(1000, 3000))))) == [n for n in order + order if n < 1000]
PY
