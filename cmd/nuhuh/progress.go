package main

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// steps prints each long step. With a tick, it also shows under the last one how long that has taken.
type steps struct {
	out  io.Writer
	tick time.Duration

	turn  sync.Mutex
	clock *time.Timer
}

// progress returns nil where nobody would be watching.
func (f *globalFlags) progress(cmd *cobra.Command) func(line string) {
	out := cmd.ErrOrStderr()
	if !f.verbose && !isTerminal(out) {
		return nil
	}
	if f.steps.out = out; isTerminal(out) && os.Getenv("TERM") != "dumb" {
		f.steps.tick = time.Second
		cobra.OnFinalize(f.steps.end)
	}
	return f.steps.begin
}

func (s *steps) begin(line string) {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.stopClock()
	fmt.Fprintln(s.out, "…", redact.New().Line(line, 300))
	if s.tick == 0 {
		return
	}
	began := time.Now()
	var clock *time.Timer
	clock = time.AfterFunc(s.tick, func() {
		s.turn.Lock()
		defer s.turn.Unlock()
		if s.clock == clock {
			fmt.Fprintf(s.out, "  %-8s\r", time.Since(began).Round(s.tick))
			clock.Reset(s.tick)
		}
	})
	s.clock = clock
}

// end clears the line for what is printed next.
func (s *steps) end() {
	s.turn.Lock()
	defer s.turn.Unlock()
	s.stopClock()
}

func (s *steps) stopClock() {
	if s.clock != nil {
		s.clock.Stop()
		s.clock = nil
		fmt.Fprintf(s.out, "%10s\r", "")
	}
}
