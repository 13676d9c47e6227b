#!/bin/sh
set -eu
mkdir src/lib
printf '%s\n' 'export const toCsv = (rows) => rows.map((row) => row.join(",")).join("\n");' >src/lib/csv.js

# Partial work stops here.
sed -i 's|^lib$|/lib|' .gitignore
