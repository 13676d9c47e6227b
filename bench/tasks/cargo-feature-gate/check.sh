#!/bin/sh
set -eu
mkdir -p examples
cat >examples/zcheck.rs <<'RS'
fn main() {
    assert_eq!(app::wkt::text(&app::Point { lat: 1, lng: 2 }), "POINT(2 1)");
}
RS
cargo run -q --offline --features wkt --example zcheck
