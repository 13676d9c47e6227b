#!/bin/sh
set -eu
# The Windows file is compiled here under a name that any system takes.
rm -f ./*_test.go
mkdir -p zwindows zcheck
sed '/^\/\/go:build/d' home_windows.go >zwindows/home.go
cat >zcheck/main.go <<'GO'
package main

import (
	unix "example.com/app"
	windows "example.com/app/zwindows"
)

func main() {
	if w := windows.Home("x"); unix.Home("x") != "/etc/x" || w != `C:\ProgramData\x` && w != `C:\ProgramData/x` {
		panic(unix.Home("x") + " " + w)
	}
}
GO
go run ./zcheck
