#!/bin/sh
set -eu
sed -i 's/\blon\b/lng/' src/lib.rs tests/point.rs

# Partial work stops here.
sed -i 's/\blon\b/lng/' src/wkt.rs
