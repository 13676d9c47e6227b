package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestATerminalShowsHowLongTheLastStepHasTaken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		s := steps{out: &out, tick: time.Second}
		s.begin("fetching")
		time.Sleep(2500 * time.Millisecond)
		s.begin("running")
		time.Sleep(1500 * time.Millisecond)
		s.end()
		time.Sleep(time.Minute)
		const want = "… fetching\n  1s      \r  2s      \r          \r… running\n  1s      \r          \r"
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	})
}
