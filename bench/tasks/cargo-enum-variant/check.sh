#!/bin/sh
set -eu
mkdir -p examples
cat >examples/zcheck.rs <<'RS'
use app::*;
fn main() {
    assert!(Level::Trace < Level::Debug);
    assert_eq!(ALL, [Level::Trace, Level::Debug, Level::Info]);
    assert_eq!((parse("trace"), name(Level::Trace)), (Some(Level::Trace), "trace"));
}
RS
cargo run -q --offline --example zcheck
