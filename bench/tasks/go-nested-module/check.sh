#!/bin/sh
set -eu
if grep -rw --include='*.go' Area .; then exit 1; fi
grep -q 'func Surface' ./*.go
cd tools
[ "$(go run .)" = 20 ]
