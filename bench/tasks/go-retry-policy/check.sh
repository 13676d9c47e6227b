#!/bin/sh
set -eu
mkdir zcheck
cat >zcheck/main.go <<'GO'
package main

import (
	"errors"
	"fmt"
	"time"

	"example.com/app"
)

func expect(failure error, want string) {
	calls, waits := 0, []time.Duration{}
	err := app.Retry(6, func(d time.Duration) { waits = append(waits, d) }, func() error { calls++; return failure })
	if got := fmt.Sprint(calls, waits); got != want || !errors.Is(err, failure) {
		panic(got)
	}
}

func main() {
	expect(nil, "1 []")
	expect(errors.New("busy"), "6 [1s 2s 4s 5s 5s]")
	expect(fmt.Errorf("denied: %w", app.ErrPermanent), "1 []")
}
GO
go run ./zcheck
