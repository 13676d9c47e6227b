#!/bin/sh
set -eu
grep -q '^MAIL_HOST=' .env
git check-ignore -q .env
python3 - <<'PY'
import settings
assert settings.load() == {"host": "relay.internal", "sender": "me@example.com"}
assert settings.load(".env.example")["host"] == "relay.internal"
PY
