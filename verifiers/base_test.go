package verifiers

import (
	"os"
	"testing"
)

func TestOnlyADeadRunsCopyOfTheBaseIsSwept(t *testing.T) {
	var live, dead baseCheckout
	for _, checkout := range []*baseCheckout{&live, &dead} {
		if err := checkout.create(); err != nil {
			t.Fatal(err)
		}
		defer checkout.remove()
	}
	if err := dead.lock.Unlock(); err != nil { // as the system does for a killed process
		t.Fatal(err)
	}
	sweepBaseCopies()
	if _, err := os.Stat(live.disk.Name()); err != nil {
		t.Errorf("the live copy: %v", err)
	}
	if _, err := os.Stat(dead.disk.Name()); err == nil {
		t.Error("the dead copy is still there")
	}
}
