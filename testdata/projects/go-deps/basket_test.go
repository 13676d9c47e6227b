package basket

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestIDsDiffer(t *testing.T) {
	if NewID() == NewID() {
		t.Error("two baskets share an id")
	}
}

func TestSeveralItems(t *testing.T) {
	if diff := cmp.Diff(15, Total(5, 3)); diff != "" {
		t.Error(diff)
	}
}
