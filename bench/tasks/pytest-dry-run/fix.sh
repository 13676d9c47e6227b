#!/bin/sh
set -eu
sed -i 's/^    args = /    parser.add_argument("--dry-run", action="store_true")\n&/
s/^        file.unlink()/        if not args.dry_run:\n    &/' clean.py
echo 'With `--dry-run` it only lists them.' >>README.md

# Partial work stops here.
sed -i 's/^    (args.folder/    if not args.dry_run:\n    &/' clean.py
