#!/bin/sh
set -eu
python3 - <<'PY'
import tempfile
from pathlib import Path
from people import read_people
path = Path(tempfile.mkdtemp()) / "p.csv"
for separator in ",;":
    path.write_bytes('\ufeffname|city\r\n"Lee| Al"|K\u00f6ln\r\n\r\n'.replace("|", separator).encode())
    assert read_people(path) == [{"name": f"Lee{separator} Al", "city": "K\u00f6ln"}]
PY
