package verifiers

import (
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func TestAControlRunThatCannotFinishIsNotStarted(t *testing.T) {
	g := &gatherer{plan: &plan{}, evidence: &judge.Evidence{}}
	g.runner.Deadline = time.Now().Add(time.Hour)
	step := &plannedStep{trial: judge.Trial{Outcome: run.Outcome{Ran: true}}}
	step.trial.Duration = time.Hour
	// With no base to copy, a run that started would panic.
	if control := g.control(t.Context(), []*plannedStep{step}); control.Problem == nil || control.Problem.Code != verdict.Timeout && control.Problem.Code != verdict.NoControlRun {
		t.Errorf("got %+v", control)
	}
}
