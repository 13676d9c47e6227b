#!/bin/sh
set -eu
mkdir zcheck
cat >zcheck/main.go <<'GO'
package main

import "example.com/app"

func main() {
	for _, saved := range []string{`{"name":"A","mail":"a@b"}`, `{"name":"A","email":"a@b"}`} {
		p, err := app.Load([]byte(saved))
		data, _ := app.Save(p)
		if err != nil || string(data) != `{"name":"A","email":"a@b"}` {
			panic(saved + " became " + string(data))
		}
	}
}
GO
go run ./zcheck
