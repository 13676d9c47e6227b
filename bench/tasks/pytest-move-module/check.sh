#!/bin/sh
set -eu
python3 -W error - <<'PY'
import warnings
from shop import export, invoice
from shop.text.format import money
assert (export.row(5), invoice.line("a", 5), money(5)) == (["0.05"], "a: 0.05", "0.05")
with warnings.catch_warnings(record=True) as seen:
    warnings.simplefilter("always")
    from shop.helpers import money as old
    assert old(5) == "0.05"
assert any(w.category is DeprecationWarning for w in seen)
PY
