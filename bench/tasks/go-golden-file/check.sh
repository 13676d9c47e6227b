#!/bin/sh
set -eu
mkdir zcheck
cat >zcheck/main.go <<'GO'
package main

import "example.com/app"

func main() {
	for range 50 {
		if got := app.Report(map[string]int{"z": 7, "m": 1200, "a": 310}); got != "a 3.10\nm 12.00\nz 0.07\n" {
			panic(got)
		}
	}
}
GO
go run ./zcheck
