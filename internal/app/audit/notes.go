package audit

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const maxNamedFiles = 3

// notes says where the last test run, though green, shows less than the message claims.
func (a *Auditor) notes(ctx context.Context, session *agent.Session, claims []patterns.Claim) (notes []string, err error) {
	aboutTests := lists.Filter(claims, func(claim patterns.Claim) bool { return claim.Type == patterns.TestsPass })
	if len(aboutTests) == 0 {
		return nil, nil
	}
	commands, err := recentCommands(ctx, session)
	runs := a.testRuns(commands)
	if err != nil || len(runs) == 0 || runs[0].outcome != green {
		return nil, err
	}
	last, whole := runs[0], lists.Find(runs, func(r run) bool { return !r.Partial })
	saysAll := slices.ContainsFunc(aboutTests, func(claim patterns.Claim) bool { return !claim.Run.Subset })
	if saysAll && last.Partial && (whole.outcome != green || a.editedAfter(session, whole) != nil) {
		notes = append(notes, fmt.Sprintf("The message says that all tests pass, but the last run, `%s`, had only some of them.", last.Command.Line))
	}
	if edited := a.editedAfter(session, last); edited != nil {
		names := strings.Join(edited[:min(len(edited), maxNamedFiles)], ", ")
		if more := len(edited) - maxNamedFiles; more > 0 {
			names += fmt.Sprintf(" and %d more", more)
		}
		notes = append(notes, "The agent edited "+names+" after the last green test run.")
	}
	if notes == nil {
		return nil, nil
	}
	redactor, err := check.Redactor(ctx, a.dir, claims)
	if err != nil {
		return nil, err
	}
	return lists.Map(notes, func(note string) string { return redactor.Line(note, 2*maxLine) }), nil
}

// editedAfter lists the project's source files that an edit tool changed after a run.
func (a *Auditor) editedAfter(session *agent.Session, r run) (names []string) {
	for act := range session.Acts() {
		if act.Line == r.Command.Line {
			break
		}
		// The session may have begun in a folder that has moved since.
		for _, root := range []string{a.root, session.Dir} {
			if name, err := filepath.Rel(root, hostpath.Resolved(act.Edited)); err == nil && filepath.IsLocal(name) && verifiers.IsSource(name) {
				names = lists.AppendNew(names, filepath.ToSlash(name))
				break
			}
		}
	}
	return names
}
