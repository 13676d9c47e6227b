#!/bin/sh
set -eu
sed -i 's/Area/Surface/' shape.go shape_test.go

# Partial work stops here.
sed -i 's/Area/Surface/' tools/main.go
