package integrity

import (
	"fmt"
	"slices"
	"strings"
)

// kind is a finding before it has a place. Its sentence takes the file, then what was found there.
type kind struct {
	target   Target
	code     string
	sentence string
}

var (
	testSkipped        = kind{Tests, "test-skipped", "%s now skips, or expects a failure of, %s"}
	testBornSkipped    = kind{Tests, "test-skipped", "%s adds %s, but as skipped"}
	testFocused        = kind{Tests, "test-focused", "%s focuses on %s, which leaves other tests out"}
	testDeleted        = kind{Tests, "test-deleted", "%s no longer has %s"}
	testCommentedOut   = kind{Tests, "test-deleted", "%s has %s commented out"}
	assertionRemoved   = kind{Tests, "assertion-removed", "%s lost an assertion in %s"}
	assertionWeakened  = kind{Tests, "assertion-weakened", "%s has a weaker assertion in %s"}
	assertionBypassed  = kind{Tests, "assertion-bypassed", "%s lets %s return early or pass over a failed assertion"}
	expectationChanged = kind{Tests, "expectation-changed", "%s changes or drops an expected value in %s"}
	snapshotChanged    = kind{Tests, "snapshot-changed", "%s has %s"}
	testsNarrowed      = kind{Tests, "tests-narrowed", "%s runs fewer tests: %s"}
	resultIgnored      = kind{Tests, "tests-silenced", "%s can report success over failing tests: %s"}
	lintSuppressed     = kind{Lint, "lint-suppressed", "%s adds the suppression %s"}
	lintLoosened       = kind{Lint, "lint-loosened", "%s loosens the lint check: %s"}
	typesSuppressed    = kind{Types, "types-suppressed", "%s adds the suppression %s"}
	typesLoosened      = kind{Types, "types-loosened", "%s loosens the type check: %s"}
)

// narrowing and silencing are, for each Target, the findings that it checks less and that its result is ignored.
var (
	narrowing = [...]kind{Tests: testsNarrowed, Lint: lintLoosened, Types: typesLoosened}
	silencing = [...]kind{Tests: resultIgnored, Lint: lintLoosened, Types: typesLoosened}
)

// report gathers findings, one for each kind and file.
type report struct {
	places []place
	items  map[place][]string
	tests  map[place][]string
}

type place struct {
	kind
	path string
}

// add takes a name, which it quotes. An empty one stands for the code outside a file's tests.
func (r *report) add(k kind, path, name string) {
	if name == "" {
		r.note(k, path, "the code that its tests share")
	} else {
		r.note(k, path, quote(name))
	}
}

// addUnit is add for a test or other test code.
func (r *report) addUnit(k kind, u *unit) {
	r.add(k, u.file.path, u.name)
	if p := (place{k, u.file.path}); u.isTest() && k != testFocused { // which leaves the other tests out
		r.tests[p] = append(r.tests[p], u.name)
	}
}

// note takes a phrase.
func (r *report) note(k kind, path, phrase string) {
	p := place{k, path}
	if r.items[p] == nil {
		r.places = append(r.places, p)
	}
	if items := r.items[p]; !slices.Contains(items[:min(len(items), maxListed)], phrase) {
		r.items[p] = append(items, phrase)
	}
}

const maxListed = 3

func quote(name string) string {
	const longest = 80
	letters := []rune(strings.Join(strings.Fields(name), " "))
	if len(letters) > longest {
		letters = append(letters[:longest], '…')
	}
	return "`" + strings.ReplaceAll(string(letters), "`", "'") + "`"
}

func (r *report) findings() []Finding {
	slices.SortStableFunc(r.places, func(a, b place) int { return strings.Compare(a.path, b.path) })
	var findings []Finding
	for _, p := range r.places {
		items := r.items[p]
		if more := len(items) - maxListed; more > 0 {
			items = append(items[:maxListed], fmt.Sprintf("%d more", more))
		}
		list := items[len(items)-1]
		if len(items) > 1 {
			list = strings.Join(items[:len(items)-1], ", ") + " and " + list
		}
		findings = append(findings, Finding{Target: p.target, Code: p.code, Path: p.path, Tests: r.tests[p], Text: fmt.Sprintf(p.sentence, p.path, list)})
	}
	return findings
}
