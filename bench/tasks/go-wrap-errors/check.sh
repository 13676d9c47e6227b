#!/bin/sh
set -eu
mkdir zcheck
cat >zcheck/main.go <<'GO'
package main

import (
	"errors"
	"strings"

	"example.com/app"
)

func main() {
	_, get := app.Store{}.Get("kiwi")
	for _, err := range []error{get, app.Store{}.Rename("kiwi", "b")} {
		if !errors.Is(err, app.ErrNotFound) || !strings.Contains(err.Error(), "kiwi") {
			panic(err)
		}
	}
}
GO
go run ./zcheck
