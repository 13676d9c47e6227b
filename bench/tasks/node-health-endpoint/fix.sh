#!/bin/sh
set -eu
sed -i 's|^const routes = {|&\n  "/healthz": () => ({ status: "ok" }),|' src/app.js

# Partial work stops here.
sed -i 's|new Set(\[\])|new Set(["/healthz"])|' src/app.js
