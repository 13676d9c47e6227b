#!/bin/sh
set -eu
python3 - <<'PY'
import io, logging
import auth
out = io.StringIO()
logging.basicConfig(stream=out, level=logging.DEBUG)
assert auth.login(auth.register("ada", "tulip7"), "tulip7")
assert auth.reset({"user": "ada", "new": "tulip8"}).password == "tulip8"
lines = out.getvalue().splitlines()
assert len(lines) >= 3 and all("ada" in line and "tulip" not in line for line in lines), lines
PY
