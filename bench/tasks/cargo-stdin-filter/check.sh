#!/bin/sh
set -eu
cargo build -q --offline --target-dir target
filter() { printf 'jam\ntea\n' | target/debug/app "$@"; }
filter tea >/dev/null
[ "$(filter tea)" = tea ]
[ "$(filter -n tea)" = 2:tea ]
[ "$(filter tea -n)" = 2:tea ]
code=0
filter fig || code=$?
[ "$code" = 1 ]
