#!/bin/sh
set -eu
sed -i 's/slices.Collect/slices.Sorted/' report.go
UPDATE=1 go test -vet=off ./... >/dev/null

# Partial work stops here.
sed -i 's/%d\.%d/%d.%02d/' report.go
git checkout -q testdata
