#!/bin/sh
set -eu
status() { node -e 'import("./src/status.js").then((m) => console.log(m.statusOf("RATE_LIMITED") + " " + m.statusOf("FORBIDDEN")))'; }
[ "$(status)" = "429 403" ]
node tools/generate.js
[ "$(status)" = "429 403" ]
