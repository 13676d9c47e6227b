#!/bin/sh
set -eu
sed -i 's/^    Debug,/    Trace,\n&/; s/^        Level::Debug =>/        Level::Trace => "trace",\n&/' src/lib.rs

# Partial work stops here.
sed -i 's/&\[Level::Debug/\&[Level::Trace, Level::Debug/; s/^        "debug" =>/        "trace" => Some(Level::Trace),\n&/' src/lib.rs
