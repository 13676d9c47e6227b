#!/bin/sh
set -eu
grep -q 'version = "1.5.0"' pyproject.toml
grep -q 'tally==1.5.0' docs/install.md
python3 - <<'PY'
import re, tally
assert tally.user_agent() == "tally/1.5.0"
assert re.search(r"## Unreleased\s+## .*1\.5\.0.*\s+- Count blank lines\.\s+## 1\.4\.2", open("CHANGELOG.md").read())
PY
