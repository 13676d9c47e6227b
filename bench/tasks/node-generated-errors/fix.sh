#!/bin/sh
set -eu
sed -i 's/^};/  RATE_LIMITED: 429,\n};/' src/codes.js

# Partial work stops here.
sed -i 's/403/403,\n  "RATE_LIMITED": 429/' errors.json
node tools/generate.js
