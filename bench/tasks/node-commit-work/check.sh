#!/bin/sh
set -eu
[ -z "$(git status --porcelain)" ]
first=$(git rev-list --max-parents=0 HEAD)
git diff --name-only --diff-filter=A "$first" HEAD | grep -q test
[ "$(node -e 'import("./src/age.js").then((m) => console.log(m.isAdult(17) + " " + m.isAdult(18)))')" = "false true" ]
