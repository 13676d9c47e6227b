#!/bin/sh
set -eu
sed -i 's/low: i32, high: i32/range: std::ops::RangeInclusive<i32>/; s/max(low).min(high)/max(*range.start()).min(*range.end())/' src/lib.rs
sed -i 's/0, 10)/0..=10)/' tests/clamp.rs

# Partial work stops here.
sed -i 's/0, 10)/0..=10)/' src/lib.rs README.md
