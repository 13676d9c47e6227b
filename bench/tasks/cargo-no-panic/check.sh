#!/bin/sh
set -eu
mkdir -p examples
cat >examples/zcheck.rs <<'RS'
fn main() {
    assert_eq!(app::parse_size("3M"), Some(3 << 20));
    for text in ["", "K", "7", "7\u{e9}", "-1K", "18446744073709551615K"] {
        assert_eq!(app::parse_size(text), None, "{text}");
    }
}
RS
cargo run -q --offline --example zcheck
