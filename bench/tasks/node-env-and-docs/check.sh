#!/bin/sh
set -eu
expiry() { node -e 'import("./src/session.js").then((m) => console.log(String(m.expiresAt(0))))'; }
[ "$(expiry)" = 1800000 ]
[ "$(export SESSION_TTL_MINUTES=2 && expiry)" = 120000 ]
grep -q '^SESSION_TTL_MINUTES=' .env.example
grep -q 'SESSION_TTL_MINUTES.*30' docs/configuration.md
