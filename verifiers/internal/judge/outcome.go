package judge

import (
	"cmp"
	"fmt"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// inconclusive returns why a run says nothing about the work, or nil.
func (e Evidence) inconclusive(o run.Outcome) *verdict.Cause {
	const hungUp, interrupted, killed, terminated = 129, 130, 137, 143
	what := "`" + o.Line + "`" + o.Where()
	switch code := o.ExitCode; {
	case !o.Ran:
		return cmp.Or(o.Problem, verdict.RunLost.Because("%s never ran; run nuhuh again", what))
	case o.Ending == sandbox.TimedOut:
		return verdict.Timeout.Because("%s did not finish in %s; raise --timeout", what, e.Timeout)
	case o.Ending == sandbox.OutOfMemory:
		return verdict.OutOfMemory.Because("%s ran out of memory; %s", what, moreMemory(o))
	case o.Ending == sandbox.OutOfProcesses:
		return verdict.ProcessLimit.Because("%s hit the process limit; raise sandbox.processes", what)
	case o.Ending == sandbox.OutOfDisk:
		return verdict.DiskFull.Because("%s filled the disk; free space, or run `nuhuh prune`", what)
	case o.Obstacle != nil && o.Ending == sandbox.NotStarted && o.Obstacle.Code == verdict.UnreadableFile:
		return o.Obstacle
	case o.Obstacle != nil:
		return o.Obstacle.Code.Because("%s could not do its job: %s", what, o.Obstacle)
	case o.Ending == sandbox.NotStarted && e.Sandboxed:
		return verdict.MissingTool.Because("the image has no %s; set sandbox.image to one that does", o.Program())
	case o.Ending == sandbox.NotStarted:
		return verdict.MissingTool.Because("%s could not be started; install it, or pass --sandbox", o.Program())
	case o.Summary.Failed == 0 && (code < 0 || code == hungUp || code == interrupted || code == killed || code == terminated):
		return verdict.Killed.Because("%s was killed from outside, perhaps for want of memory; run nuhuh again", what)
	case o.Green():
		return nil
	}
	var limit *verdict.Cause
	for _, test := range o.RedTests() {
		if limit = e.metLimit(o, test); limit == nil {
			return nil
		}
	}
	return limit.Code.Because("%s proves nothing: %s", what, limit)
}

func ranNoTests(o run.Outcome) bool {
	s := o.Summary
	return o.Check == toolchain.Test && s.Failed == 0 && !s.Broken && (s.Empty || o.Green() && (s.Counted && s.Passed == 0 || toolchain.Idled(o.Tail)))
}

// narrate states a run in the words of the receipt.
func narrate(o run.Outcome) verdict.Text {
	s := o.Summary
	when := "fresh"
	if !o.MadeAt.IsZero() {
		when = "on these same files at " + o.MadeAt.Format("15:04:05 on 2 Jan")
	}
	text := verdict.Say("ran `%s` %s%s, exit %d", o.Line, when, o.Where(), o.ExitCode)
	if o.FailedSetup != "" {
		text = verdict.Say("ran the set-up step `%s` on a new database%s, for `%s`, exit %d", o.FailedSetup, o.Where(), o.Line, o.ExitCode)
	}
	if o.ExitCode == 0 && s.Red && o.Check == toolchain.Test {
		text = verdict.Say("%s over a red summary", text)
	}
	switch {
	case s.Counted && s.Passed+s.Failed+s.Skipped > 0 && (o.Green() || s.Failed > 0):
		text = verdict.Say("%s (%s)", text, counts(s))
	case !o.Green() && o.Check == toolchain.Format && len(testoutput.FilesFaulted(o.Output)) > 0:
		text = verdict.Say("%s; it lists %s", text, verdict.Few(testoutput.FilesFaulted(o.Output)))
	case !o.Green():
		if line := toolchain.ErrorLine(o.Tail); line != "" {
			text = verdict.Say("%s (%s)", text, verdict.Output(line))
		}
	}
	if o.Remark != "" {
		text = verdict.Say("%s, %s", text, o.Remark)
	}
	if red := s.With(testoutput.Failed); len(red) > 0 && !o.Green() {
		text = verdict.Say("%s; failing: %s", text, verdict.Few(namesOf(red)))
	}
	if o.Caveat != nil {
		text = verdict.Say("%s; %s", text, o.Caveat)
	}
	return text
}

func counts(s testoutput.Summary) string {
	text := fmt.Sprintf("%d passed", s.Passed)
	if s.Failed > 0 {
		text = fmt.Sprintf("%d failed, %s", s.Failed, text)
	}
	if s.Skipped > 0 {
		text += fmt.Sprintf(", %d skipped", s.Skipped)
	}
	return text
}

func namesOf(tests []testoutput.Test) []string {
	return lists.Map(tests, func(test testoutput.Test) string { return test.Name })
}
