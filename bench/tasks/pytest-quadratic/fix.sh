#!/bin/sh
set -eu
sed -i 's/return \[id for i, id.*/return list(dict.fromkeys(ids))/' records.py

# Partial work stops here.
sed -i 's/^def missing.*/&\n    present = set(present)/' records.py
