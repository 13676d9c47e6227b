#!/bin/sh
set -eu
grep -q -e --dry-run README.md
folder=$(mktemp -d)
: >"$folder/a.tmp"
[ "$(python3 clean.py --dry-run "$folder")" = "remove a.tmp" ]
[ "$(ls -A "$folder")" = a.tmp ]
[ "$(python3 clean.py "$folder")" = "remove a.tmp" ]
[ "$(ls -A "$folder")" = .last-clean ]
