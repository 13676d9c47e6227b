package audit

import (
	"fmt"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// checkNames has the checks besides tests that a transcript can show to be red.
var checkNames = map[patterns.Type]string{patterns.LintPass: "the linter", patterns.TypecheckPass: "the type check", patterns.BuildPass: "the build"}

// allChecks is a script of the project's that may run any of them.
var allChecks = words.Pattern(`(?:^|[;&|(]\s*)(?:(?:ba|z)?sh\s+|\./|(?:make|just|task|npm run|pnpm(?: run)?|yarn)\s+)\S*\b(?:check|verify|validate|ci|all)\b|pre-commit run`)

// redCheckIn describes the last run of a claim's check if that was red, and else gives "".
func redCheckIn(commands []agent.Command, claim patterns.Claim) (run, string) {
	if claim.Run.Subset || claim.Run.Admits {
		return run{}, ""
	}
	for _, command := range commands {
		r := run{TestRun: verifiers.TestRun{Command: command, Failed: 1}, outcome: red}
		bearing := command.BearingOn(claim.Type)
		switch {
		case !bearing.Runs && !command.Failed && (bearing.Covers || allChecks().MatchString(command.Line)):
			return run{}, ""
		case !bearing.Runs || !r.fits(claim.Run):
			continue
		case !bearing.Alone || command.Unfinished || onOtherCode().MatchString(command.Line):
		case bearing.Complains, command.Failed && alone().MatchString(command.Line) && !neverBegan().MatchString(command.Output):
			return r, fmt.Sprintf("The message says that %s passes, but its last run, `%s`, failed.", checkNames[claim.Type], command.Line)
		}
		break
	}
	return run{}, ""
}
