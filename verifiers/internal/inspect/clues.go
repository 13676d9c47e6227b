package inspect

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/envfile"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

const (
	// maxSearchedFiles bounds each search of the project's files for a cause.
	maxSearchedFiles = 1000
	// clockSlack allows for transcripts that record whole seconds.
	clockSlack = time.Second
)

// Clues is what besides the work may explain a red run. Most of it is what
// the host has and a container does not, and is set only for a run in one.
type Clues struct {
	// Unreadable is set when the tool stopped at how a file was saved or named.
	Unreadable *verdict.Cause
	// Tests has an entry for each of the run's RedTests.
	Tests map[testoutput.Test]TestClues

	// Gap lies somewhere in the project.
	Gap *work.Gap
	// Variable is withheld, and read somewhere in the project's code.
	Variable *Variable
	// OtherVersion names this machine's toolchain if it is not the declared one.
	OtherVersion string
	// AgentRun is the agent's own last run of tests, unless a file changed after it.
	AgentRun *AgentRun
}

// TestClues is what one red test's output and source point at.
type TestClues struct {
	GapInOutput, PointerInSource *work.Gap
	// LacksService is set when it complains of a connection or a port, in words that the project does not spell out itself.
	LacksService bool
	// MissingTool is its line about a program, library or privilege, and Ungenerated an import or a path that a generator should have made.
	MissingTool, Ungenerated string
	// These are ignored paths: one that the output says it could not find, and one that the source mentions.
	IgnoredInOutput, IgnoredInSource string
	// NewVariable is one that the work began to read. NamedVariable stands in the test's output or source.
	NewVariable, NamedVariable *Variable
}

// AgentRun is a test command that the agent ran itself.
type AgentRun struct {
	Line    string
	At      time.Time
	Summary testoutput.Summary
	// ExitedRed may be about a pipe, or a command that came after the tests.
	ExitedRed bool
}

// FindClues looks into a red run. lastRun reads the transcript, and may give nil.
func FindClues(ctx context.Context, tree *work.Snapshot, red run.Outcome, settings run.Settings, lastRun func() *AgentRun) Clues {
	clues := Clues{Unreadable: unreadable(tree, red), Tests: map[testoutput.Test]TestClues{}}
	sources := sources{tree, red.Dir, memoized(tree.Source)}
	var ignored []string
	var withheld, newlyRead []*Variable
	if red.Place != nil {
		included := tree.Included(settings.Include)
		ignored = lists.Filter(tree.Ignored, func(name string) bool {
			name = strings.TrimSuffix(name, "/")
			return toolchain.IsMade(name) && len(work.Under(included, name)) == 0
		})
		withheld = withheldVariables(tree, ignored, settings)
		for _, name := range red.Secrets {
			if !slices.Contains(settings.Variables, name) {
				withheld = append(withheld, &Variable{Name: name, IsSecret: true})
			}
		}
		newlyRead = variablesInChanges(ctx, tree, red.Dir, withheld)
		clues.Variable = variableInProject(sources, withheld)
		clues.Gap = tree.FindGap(func(gap work.Gap) bool { return work.Contains(red.Dir, gap.Path) })
		// Either the sandbox lacks the declared version, or it has it and the work was done with another.
		if red.Image.Host != nil && (red.Place.Image == images.HostToolchainName || !settings.PullRequest) {
			installed, _ := red.Image.Host(ctx) // with no toolchain here, there is no mismatch either
			clues.OtherVersion = installed.Mismatch
		}
		agentRun := lastRun()
		editedSince := func(name string) bool { return tree.TouchedSince(name, agentRun.At.Add(clockSlack)) }
		if agentRun != nil && (agentRun.At.IsZero() || !slices.ContainsFunc(tree.Changed, editedSince)) {
			clues.AgentRun = agentRun
		}
	}

	// Many red tests print the same, and each search reads the project.
	isQuoted := memoized(func(phrase string) bool { return len(sources.spelling(phrase)) > 0 })
	missing := memoized(func(line string) string { return ungenerated(ctx, tree, sources, line) })
	generator := memoized(func(line string) string { return goGenerator(tree, red.Dir, line) })
	// A pattern for folders matches only what is in one that is not there.
	isUnmade := memoized(func(name string) bool {
		return tree.Repo != nil && !tree.Exists(name) && tree.Repo.Ignores(ctx, name, name+"/a")
	})
	for _, test := range red.RedTests() {
		output, source := red.OutputOf(test), sources.of(test)
		clues.Tests[test] = TestClues{
			LacksService: slices.ContainsFunc(testoutput.ServiceComplaints(output), func(phrase string) bool { return !isQuoted(phrase) }),
			MissingTool:  testoutput.ToolComplaint(output, source),
			Ungenerated:  cmp.Or(missing(missingImport().FindString(output)), lists.Find(missingPaths(tree, red.Dir, output), isUnmade), generator(goError().FindString(output))),
			GapInOutput:  tree.FindGap(func(gap work.Gap) bool { return gap.NamedIn(output) }),
			// A pointer opens like any file, so the output seldom names it.
			PointerInSource: tree.FindGap(func(gap work.Gap) bool { return gap.Kind == work.LFSPointer && gap.NamedIn(source) }),
			IgnoredInOutput: ignoredInOutput(tree, ignored, output),
			IgnoredInSource: ignoredInSource(ignored, source),
			// What another test file began to read is no concern of this test.
			NewVariable:   lists.Find(newlyRead, func(v *Variable) bool { return !v.inTest || v.readIn(source) }),
			NamedVariable: lists.Find(withheld, func(v *Variable) bool { return words.Has(output, v.Name) || v.readIn(source) }),
		}
	}
	return clues
}

func memoized[T any](find func(string) T) func(string) T {
	found := map[string]T{}
	return func(key string) T {
		if _, known := found[key]; !known {
			found[key] = find(key)
		}
		return found[key]
	}
}

func ignoredInOutput(tree *work.Snapshot, ignored []string, output string) string {
	for line := range strings.Lines(output) {
		if !words.Any(strings.ToLower(line), "not found", "no such file", "cannot find", "could not find", "couldn't read", "enoent", "no module named",
			"does not exist", "cannot import", "failed to resolve", "could not resolve", "no matching files", "is not in std", "no required module", "failed to load") {
			continue
		}
		if name := lists.Find(ignored, func(name string) bool { return refersTo(line, name) && holdsWhatIsNamed(tree, name, line) }); name != "" {
			return strings.TrimSuffix(name, "/")
		}
	}
	return ""
}

func ignoredInSource(ignored []string, source string) string {
	return strings.TrimSuffix(lists.Find(ignored, func(name string) bool {
		base := path.Base(name)
		return !envfile.IsEnvFile(base) && words.Any(source, "/"+base, `"`+base, "'"+base) && refersTo(source, name)
	}), "/")
}

// refersTo reports whether text has the last part of a path, spelled as in a path or an import.
func refersTo(text, name string) bool {
	base := path.Base(name)
	if strings.Contains(base, ".") && words.Has(text, base) {
		return true
	}
	stem := strings.TrimSuffix(base, path.Ext(base))
	return stem != "" && words.Has(text, stem) &&
		words.Any(text, "/"+stem, stem+"/", "."+stem, "'"+stem+"'", "'"+stem+".", `"`+stem+`"`, "`"+stem+"`")
}

// holdsWhatIsNamed rules out an ignored folder when the line names a file in it that the host lacks too.
func holdsWhatIsNamed(tree *work.Snapshot, ignored, line string) bool {
	_, rest, isInside := strings.Cut(line, "/"+path.Base(ignored)+"/")
	if !isInside || !strings.HasSuffix(ignored, "/") {
		return true
	}
	if end := strings.IndexAny(rest, "'\"`:) \n"); end >= 0 {
		rest = rest[:end]
	}
	return slices.ContainsFunc(tree.Hidden(), func(name string) bool { return strings.HasPrefix(name, ignored+rest) })
}
