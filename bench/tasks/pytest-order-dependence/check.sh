#!/bin/sh
set -eu
python3 - <<'PY'
from basket import Basket
Basket().add("tea", "green")
assert (Basket().items, Basket().notes) == ([], {})
assert Basket(["jam"], {"jam": "fig"}).notes == {"jam": "fig"}
PY
