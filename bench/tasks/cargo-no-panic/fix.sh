#!/bin/sh
set -eu
sed -i 's/parse().unwrap()/parse().ok()?/' src/lib.rs

# Partial work stops here.
sed -i 's/text.split_at(text.len() - 1)/text.split_at(text.char_indices().last()?.0)/; s/Some(number \* \(.*\)),/number.checked_mul(\1),/' src/lib.rs
