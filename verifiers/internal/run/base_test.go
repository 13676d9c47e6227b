package run

import (
	"os"
	"testing"
)

func TestOnlyADeadRunsCopyOfTheBaseIsSwept(t *testing.T) {
	t.Setenv("NUHUH_CACHE_DIR", t.TempDir())
	var live, dead BaseCopy
	for _, checkout := range []*BaseCopy{&live, &dead} {
		if err := checkout.create(); err != nil {
			t.Fatal(err)
		}
		defer checkout.Remove()
	}
	if err := dead.lock.Unlock(); err != nil { // as the system does for a killed process
		t.Fatal(err)
	}
	SweepBaseCopies()
	if _, err := os.Stat(live.disk.Name()); err != nil {
		t.Errorf("the live copy: %v", err)
	}
	if _, err := os.Stat(dead.disk.Name()); err == nil {
		t.Error("the dead copy is still there")
	}
}
