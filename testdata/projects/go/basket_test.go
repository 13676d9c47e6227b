package basket

import "testing"

func TestNothingCostsNothing(t *testing.T) {
	if got := Total(0, 0); got != 0 {
		t.Errorf("got %d", got)
	}
}

func TestSeveralItems(t *testing.T) {
	if got := Total(5, 3); got != 15 {
		t.Errorf("got %d", got)
	}
}
