#!/bin/sh
set -eu
sed -i 's|Home() string { return "/etc"|Home(app string) string { return "/etc/" + app|' home_unix.go
sed -i 's/Home()/Home("demo")/' home_test.go

# Partial work stops here.
sed -i 's|Home() string|Home(app string) string|; s|Data`|Data\\` + app|' home_windows.go
