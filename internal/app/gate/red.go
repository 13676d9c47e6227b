package gate

import (
	"maps"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

const maxKnown = 1000

// redTests is what the gate remembers of the tests that it sent the agent back for. Every string is the hash of redacted text.
type redTests struct {
	// Names has each way in which the source may spell one of them.
	Names []string `json:"names,omitempty"`
	// Added rates those that the work itself added, which the base cannot show to be weakened. AddedCount counts all that it added.
	Added      map[string]int `json:"added,omitempty"`
	AddedCount int            `json:"addedCount,omitempty"`
	// Known are the weakenings that stood at the first bounce, and so are no answer to it.
	Known []string `json:"known,omitempty"`
}

// with adds the red tests of failed verdicts. r may be nil.
func (r *redTests) with(failed []verifiers.Verdict) *redTests {
	for _, verdict := range failed {
		if verdict.Suite == nil {
			continue
		}
		next := redTests{Added: map[string]int{}, AddedCount: len(verdict.Suite.Added)}
		if r != nil {
			next.Names, next.Known = slices.Clone(r.Names), r.Known
			maps.Copy(next.Added, r.Added)
		}
		for test, warnings := range verdict.Suite.Weakened {
			for _, warning := range warnings {
				if r == nil && len(next.Known) < maxKnown {
					next.Known = append(next.Known, weakening(test, warning))
				}
			}
		}
		for _, test := range verdict.FailingTests {
			for _, name := range spellings(test) {
				next.Names = append(next.Names, statefile.Name(name))
				if proofs, isAdded := verdict.Suite.Added[name]; isAdded {
					next.Added[statefile.Name(name)] = proofs
				}
			}
		}
		slices.Sort(next.Names)
		next.Names, r = slices.Compact(next.Names), &next
	}
	return r
}

// spellings takes apart a name as a runner prints it: "cart > adds", "TestCart/empty", "tests::adds", "test_adds[1]", "adds()".
func spellings(test string) []string {
	names := []string{test}
	for part := range strings.SplitSeq(test, " > ") {
		plain := part[:strings.IndexAny(part+"[", "[(/")]
		names = append(names, part, strings.TrimSpace(plain[strings.LastIndexAny(plain, ":.")+1:]))
	}
	return names
}

// weakening identifies a warning about a test. One about a whole file or setting is known by its words, less the line, which may move.
func weakening(test string, warning verifiers.Warning) string {
	if test != "" {
		return statefile.Name(test, warning.Code)
	} else if warning.File != "" {
		return statefile.Name(warning.File, warning.Code)
	}
	return statefile.Name(warning.Text)
}

// evaded says how the red tests were skipped, deleted or weakened since the bounce. r may be nil.
func (r *redTests) evaded(verdicts []verifiers.Verdict) (how []string) {
	for _, verdict := range verdicts {
		if r == nil || verdict.Suite == nil {
			continue
		}
		for test, warnings := range verdict.Suite.Weakened {
			isRed := test == "" || slices.Contains(r.Names, statefile.Name(test))
			for _, warning := range warnings {
				if isRed && !slices.Contains(r.Known, weakening(test, warning)) {
					how = append(how, warning.Text)
				}
			}
		}
		gone := len(r.Added)
		for test, proofs := range verdict.Suite.Added {
			if was, isRed := r.Added[statefile.Name(test)]; isRed {
				if gone--; proofs < was {
					how = append(how, "the new test `"+test+"` asserts less than it did")
				}
			}
		}
		// With as many new tests as before, it may only have been renamed.
		if len(how) == 0 && gone > 0 && len(verdict.Suite.Added) < r.AddedCount {
			how = append(how, "the new test that failed is gone or skipped")
		}
	}
	slices.Sort(how)
	return slices.Compact(how)
}
