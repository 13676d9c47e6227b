#!/bin/sh
set -eu
sed -i '/HashMap/d; s/^        add(/        let _ = add(/' src/lib.rs

# Partial work stops here.
sed -i 's/let _ = add(\(.*\));/add(\1)?;/' src/lib.rs
