#!/bin/sh
set -eu
sed -i 's/x %d/x %s/' label.go

# Partial work stops here.
sed -i 's/(c Counter)/(c *Counter)/' counter.go
