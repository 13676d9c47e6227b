package inspect

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/integrity"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// TestWork is what the experiments need to know of the work.
type TestWork struct {
	// Tests are all those in the changed files.
	Tests []integrity.Test
	// Grown are the files whose new lines may be tests, whatever their language.
	Grown []string
	// Source has the changed files that are neither tests nor prose, with the numbers of their new lines.
	Source map[string][]int
	// MayEndRun is set when a changed file can end a process, or may decide which tests run.
	MayEndRun bool
	// AddsExit is set when a new line ends its process with success.
	AddsExit bool
}

var (
	endsProcess = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\b|_|really)(?:[eE]xit|quit|halt)\b`) })
	exitsWell   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\b|_)[eE]xit(?: 0\b|\(0?\)|$)`) })
	namesTests  = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)test|spec|e2e|fixture|feature|eval|check|smoke|case|golden|snap`)
	})
	looksLikeTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)assert|expect|\\b(?:it|describe)\\b ?[('\"]|(?:\\b|_)test|>>>|```")
	})
	isComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?://|/\*|\*|#\s|#$|-- |$)`) })
)

// ReadTestWork must come before any command, as ReadEdits must.
func ReadTestWork(ctx context.Context, tree *work.Snapshot, edits Edits) (TestWork, error) {
	w, names := TestWork{Source: map[string][]int{}}, tree.OwnChanges()
	if tree.Repo == nil || len(names) > work.MaxReadFiles {
		w.Grown = names
		return w, nil
	}
	base, err := tree.ReadBase(ctx, names...)
	for _, name := range names {
		before, after := string(textfile.Decode(base[name])), tree.Source(name)
		old, gained, grown := map[string]int{}, []int{}, after == "" && tree.Exists(name) && (base[name] != nil || namesTests().MatchString(name) || tree.SubmoduleOf(name) != "")
		for line := range strings.Lines(before) {
			old[strings.TrimSpace(line)]++
		}
		isProse, isForTests := slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(name)), namesTests().MatchString(name)
		for i, line := range strings.Split(after, "\n") {
			line = strings.TrimSpace(line)
			if old[line]--; old[line] < 0 && (!isComment().MatchString(line) || strings.Contains(line, "```")) {
				gained, grown = append(gained, i+1), grown || isForTests || !isProse && looksLikeTest().MatchString(line)
				w.AddsExit = w.AddsExit || !isProse && exitsWell().MatchString(line)
			}
		}
		if grown {
			w.Grown = append(w.Grown, name)
		}
		if isProse {
			continue
		}
		if !integrity.ServesTests(name) {
			w.Source[name] = gained
		}
		w.MayEndRun = w.MayEndRun || !toolchain.IsSource(name) || strings.Contains(name, "conf") || endsProcess().MatchString(after)
	}
	for _, name := range tree.Ignored {
		if integrity.ServesTests(name) && toolchain.IsMade(name) && tree.TouchedSince(strings.TrimSuffix(name, "/"), tree.Base.Started) {
			w.Grown = append(w.Grown, name)
		}
	}
	w.Tests = integrity.ChangedTests(edits.Changes)
	return w, err
}

// WrittenTests lists the tests in the source under dir.
func WrittenTests(ctx context.Context, tree *work.Snapshot, dir string) (tests []integrity.Test) {
	for _, name := range work.Under(tree.Files, dir) {
		if ctx.Err() == nil && toolchain.MayHoldTests(name) && integrity.Relevant(name) {
			content, _ := tree.Read(name, work.MaxFileBytes) // what cannot be read is not counted
			tests = append(tests, integrity.TestsIn(name, content)...)
		}
	}
	return tests
}
