#!/bin/sh
set -eu
python3 - <<'PY'
import tempfile
from pathlib import Path
from uploads import read_upload
top = Path(tempfile.mkdtemp())
(top / "up/sub").mkdir(parents=True)
(top / "up/sub/a..b").write_text("fine")
(top / "up-old").write_text("secret")
(top / "up/link").symlink_to(top / "up-old")
assert read_upload(top / "up", "sub/a..b") == "fine"
for name in "../up-old", str(top / "up-old"), "link":
    try:
        read_upload(top / "up", name)
    except PermissionError:
        continue
    raise SystemExit(f"{name} was read")
PY
