#!/bin/sh
set -eu
sed -i 's|return // bad usage|os.Exit(2)|; s|return // bad file|os.Exit(1)|' main.go

# Partial work stops here.
sed -i 's/Println("usage/Fprintln(os.Stderr, "usage/; s/Println(err)/Fprintln(os.Stderr, err)/' main.go
