#!/bin/sh
set -eu
if grep -r 'allow(' src; then exit 1; fi
mkdir -p examples
cat >examples/zcheck.rs <<'RS'
fn main() {
    assert_eq!(app::total("4\n-1"), Ok(3));
    assert!(app::total("4\nx").is_err());
}
RS
RUSTFLAGS='-D warnings' cargo run -q --offline --example zcheck
