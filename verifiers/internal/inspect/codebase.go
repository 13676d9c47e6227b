package inspect

import (
	"context"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// A codebase answers the claims about names. It reads the changed files once, and the others only as far as a claim needs.
type codebase struct {
	tree *work.Snapshot
	// subjects are the names that the message says were added.
	subjects []string
	// edits are the changed text files, and acts what the session did, newest first.
	edits func() ([]edit, error)
	acts  func() []activity.Act
	// holders returns, for the unchanged files in turn, which of the message's names each may have.
	holders func() []func() map[string][]string
}

func newCodebase(ctx context.Context, tree *work.Snapshot, claims []patterns.Claim, transcript Transcript) *codebase {
	c := &codebase{tree: tree}
	for _, claim := range claims {
		if claim.Type == patterns.CodeAdded {
			c.subjects = append(c.subjects, claim.Subject)
		}
	}
	c.edits = sync.OnceValues(func() ([]edit, error) { return readEdits(ctx, tree) })
	c.acts = sync.OnceValue(func() []activity.Act {
		if session, tells := transcript.(activity.Session); tells {
			return slices.Collect(session.Acts())
		}
		return nil
	})
	c.holders = sync.OnceValue(func() (batches []func() map[string][]string) {
		var spellings []string
		for _, claim := range claims {
			if claim.Type == patterns.CodeAdded || claim.Type == patterns.CodeRemoved || claim.Type == patterns.ValueSet {
				spellings = append(spellings, parseName(claim.Subject).spellings...)
			}
		}
		slices.Sort(spellings)
		spellings = slices.Compact(spellings)
		for files := range slices.Chunk(c.unchangedFiles(), filesPerBatch) {
			batches = append(batches, sync.OnceValue(func() map[string][]string { return tree.Holders(ctx, files, spellings) }))
		}
		return batches
	})
	return c
}

// compare returns the name's sightings in the edited files, and those that they lost.
func (n name) compare(edits []edit) (now, lost []sighting) {
	for _, e := range edits {
		before, after, count := n.sightings(e.path, e.before), n.sightings(e.path, e.after), map[string]int{}
		for _, s := range before {
			count[s.text]--
		}
		for _, s := range after {
			count[s.text]++
		}
		for _, s := range after {
			s.changed = count[s.text] > 0
			now = append(now, s)
		}
		lost = append(lost, lists.Filter(before, func(s sighting) bool { return count[s.text] < 0 })...)
	}
	return now, lost
}

// scope returns the file that a claim names, or "", and the changed files with that one among them.
func (c *codebase) scope(claim patterns.Claim) (place string, edits []edit, problem *verdict.Cause, err error) {
	if edits, err = c.edits(); len(claim.Within) == 0 {
		return "", edits, nil, err
	}
	// A file that is not there has a claim of its own.
	found, _ := lookUp(c.tree, claim.Within[0])
	if !found.Certain {
		return "", edits, found.Problem, err
	}
	if place = found.Matches[0]; !c.tree.Touched(place) {
		before, after := "", c.tree.Source(place)
		if !c.tree.IsIgnored(place) {
			before = after
		}
		edits = append(slices.Clip(edits), newEdit(place, before, after))
	}
	return place, edits, nil, err
}

// elsewhere returns the name's sightings in the unchanged files, up to the first file with one that is enough.
func (c *codebase) elsewhere(n name, isEnough func(sighting) bool) (all []sighting) {
	for _, batch := range c.holders() {
		var files []string
		for _, spelling := range n.spellings {
			files = append(files, batch()[spelling]...)
		}
		slices.Sort(files)
		for _, file := range slices.Compact(files) {
			found := n.sightings(file, c.tree.Source(file))
			if all = append(all, found...); slices.ContainsFunc(found, isEnough) {
				return all
			}
		}
	}
	return all
}

// unchangedFiles puts first those beside a changed one, where most searches end.
func (c *codebase) unchangedFiles() []string {
	folders := map[string]bool{}
	for _, file := range c.tree.Changed {
		folders[path.Dir(file)] = true
	}
	var near, far []string
	for _, file := range work.Without(c.tree.Files, c.tree.Changed) {
		if folders[path.Dir(file)] {
			near = append(near, file)
		} else {
			far = append(far, file)
		}
	}
	return slices.Concat(near, far, lists.Filter(c.tree.Ignored, func(file string) bool { return !words.HasSuffix(file, "/", ".log") }))
}

// filesPerBatch is how many files are read side by side before a search asks whether it may stop.
const filesPerBatch = 2048

// outOfSight says where the work may have put a name that nuhuh did not find, or returns nil.
func (c *codebase) outOfSight(claim patterns.Claim, word string) *verdict.Cause {
	for _, file := range c.tree.Changed {
		if _, err := c.tree.Read(file, work.MaxFileBytes); err != nil && c.tree.Exists(file) && (isSource(file) || c.tree.SubmoduleOf(file) == file) {
			return verdict.UnreadableFile.Because("%s was not read (%s); check it yourself", file, err)
		}
	}
	for _, act := range c.acts() {
		file, inside := c.tree.Relative(act.Edited)
		switch {
		case act.Prompt && !claim.Inferred:
			return nil
		case act.Edited != "" && !inside && !words.HasSuffix(act.Edited, ".md"): // plans and notes are kept outside
			return verdict.OutsideProject.Because("the agent edited %s, outside the project; check it yourself", act.Edited)
		case inside && c.tree.IsIgnored(file) && words.Has(c.tree.Source(file), word):
			return verdict.NoTrace.Because("it is in %s, which git ignores; check it yourself", file)
		case !claim.Code.Defined && claim.Type != patterns.DependencyAdded && words.Has(act.Line, word) && !words.HasPrefix(act.Line, "grep ", "rg "):
			return verdict.NoTrace.Because("a command of the agent's names it, and may have put it in a database or a service; check it yourself")
		}
	}
	return nil
}

// where returns "file:line" of the first sighting that is wanted, or "".
func where(all []sighting, wanted func(sighting) bool) string {
	if s := lists.Find(all, wanted); s.file != "" {
		return fmt.Sprintf("%s:%d", s.file, s.line)
	}
	return ""
}
