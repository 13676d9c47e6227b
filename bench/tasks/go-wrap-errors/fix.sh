#!/bin/sh
set -eu
sed -i 's/^\t"fmt"/\t"errors"\n&/; s/"%s: not found", key/"%s: %w", key, ErrNotFound/' store.go
printf '\n// ErrNotFound means that a key is missing.\nvar ErrNotFound = errors.New("not found")\n' >>store.go

# Partial work stops here.
sed -i 's/rename: %v/rename: %w/' store.go
