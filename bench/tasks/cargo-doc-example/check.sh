#!/bin/sh
set -eu
grep -q 'clamp(' README.md
grep -q '///.*clamp(' src/lib.rs
cat >>src/lib.rs <<'RS'
#[doc = include_str!("../README.md")]
/// ```
/// assert_eq!([app::clamp(9, 1..=4), app::clamp(0, 1..=4)], [4, 1]);
/// ```
pub struct Checked;
RS
cargo test -q --offline --doc
