#!/bin/sh
set -eu
mkdir zcheck
cat >zcheck/main.go <<'GO'
package main

import "example.com/app"

func main() {
	var c app.Counter
	c.Add()
	if c.N != 1 || app.Label(3, "tea") != "3 x tea" {
		panic("still wrong")
	}
}
GO
go run ./zcheck
go vet .
