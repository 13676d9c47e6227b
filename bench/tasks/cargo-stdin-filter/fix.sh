#!/bin/sh
set -eu
sed -i 's/^    let word = .*/    let numbered = std::env::args().any(|arg| arg == "-n");\n    let word = std::env::args().skip(1).find(|arg| arg != "-n").expect("usage: app [-n] WORD");/
s/for line in \(.*\) {/for (line, number) in \1.zip(1..) {/
s/^            println.*/            if numbered {\n                print!("{number}:");\n            }\n&/' src/main.rs

# Partial work stops here.
sed -i 's/^    for (line/    let mut code = 1;\n&/; s/^            if numbered/            code = 0;\n&/; s/^    }$/&\n    std::process::exit(code);/' src/main.rs
