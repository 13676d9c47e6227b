#!/bin/sh
set -eu
python3 - <<'PY'
from slug import slugify
assert slugify(" Hello,  World! ") == "hello-world"
assert slugify("Caf\u00e9 cr\u00e8me") == "cafe-creme"
assert slugify("a" * 19 + " tail") == "a" * 19
assert slugify("b" * 30) == "b" * 20
assert slugify("?!") == "untitled"
PY
