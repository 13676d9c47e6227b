package verifiers

import (
	"context"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// faultyEngine does what no real engine can be made to do.
type faultyEngine func() sandbox.Report

func (e faultyEngine) Run(context.Context, sandbox.Job) (sandbox.Report, error) { return e(), nil }

func (faultyEngine) SharesDisk() bool { return false }

func TestARunThatNeverHappenedIsNotGreen(t *testing.T) {
	connect := func(engine faultyEngine) func(context.Context) (Engine, error) {
		return func(context.Context) (Engine, error) { return engine, nil }
	}
	for name, settings := range map[string]Sandbox{
		"no way to connect":     {},
		"an engine that panics": {Connect: connect(func() sandbox.Report { panic("a bug") })},
		"a report of no steps":  {Connect: connect(func() sandbox.Report { return sandbox.Report{} })},
	} {
		work, err := OpenWork(t.Context(), scene{}.stage(t), Start{})
		if err != nil {
			t.Fatal(err)
		}
		defer work.Close()
		options := Options{Sandbox: &settings, Commands: map[string]string{"test": "exit 1"}}
		verdicts, err := Verify(t.Context(), work, []patterns.Claim{testsPass(patterns.Run{})}, options)
		if err == nil || !strings.Contains(err.Error(), "internal error") || len(verdicts) > 0 {
			t.Errorf("%s: got %+v and error %v", name, verdicts, err)
		}
	}
}
