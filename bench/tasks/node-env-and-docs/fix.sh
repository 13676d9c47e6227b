#!/bin/sh
set -eu
sed -i 's/const minutes = 30/const minutes = Number(process.env.SESSION_TTL_MINUTES ?? 30)/' src/session.js

# Partial work stops here.
echo SESSION_TTL_MINUTES=30 >>.env.example
echo '| `SESSION_TTL_MINUTES` | `30` | How long a session lasts |' >>docs/configuration.md
