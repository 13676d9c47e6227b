// Package propertytest runs property tests on the same cases every time, so that CI is repeatable.
package propertytest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

var fixSeed sync.Once

// Check is rapid.Check with a fixed seed, unless -rapid.seed or RAPID_SEED gives another.
func Check(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	fixSeed.Do(func() {
		if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
			_ = seed.Set("1") // It is a number.
		}
	})
	rapid.Check(t, property)
}
