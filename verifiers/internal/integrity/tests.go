package integrity

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// inspectTests reports what became of each test, and new ones that do not run.
func (w *work) inspectTests(r *report) {
	commented := w.newComments()
	for _, p := range w.pairs {
		kind, weakened := w.judge(p)
		if !weakened {
			continue
		}
		u := p.after
		if u == nil {
			u = p.before
			if commented[u.file.path][u.name] > 0 {
				kind = testCommentedOut
			}
		}
		r.addUnit(kind, u)
	}
	for _, u := range w.added {
		if u.skip == skippedAlways && !u.placeholder {
			r.addUnit(testBornSkipped, u)
		} else if u.focused {
			r.addUnit(testFocused, u)
		}
	}
}

// newComments returns, by file, the words and strings in the comments that the work added.
func (w *work) newComments() map[string]multiset {
	byFile := map[string]multiset{}
	for _, s := range w.sources {
		if !slices.ContainsFunc(s.before.units, (*unit).isTest) {
			continue
		}
		old, found := countOf(s.before.comments), multiset{}
		for _, comment := range s.after.comments {
			if !old.take(comment) && strings.Contains(comment, "(") {
				for _, t := range lex(comment, s.after.lang).tokens {
					found[t.text]++
				}
			}
		}
		byFile[s.Path] = found
	}
	return byFile
}

// inspectEntryPoints reports a TestMain or an exit that hides the result, and a Rust test module that is no longer declared.
func (w *work) inspectEntryPoints(r *report) {
	evaded, removed := false, map[string]bool{}
	for _, s := range w.sources {
		evaded = evaded || s.before.evadesResult()
		if s.After == nil {
			removed[stem(s.Path)], removed[path.Base(path.Dir(s.Path))] = true, true
		}
	}
	for _, s := range w.sources {
		if !evaded && s.after.evadesResult() {
			r.add(resultIgnored, s.Path, "TestMain")
		}
		if s.Before != nil && s.after.quits() > s.before.quits() && !s.after.evadesResult() {
			r.note(resultIgnored, s.Path, "it exits with status 0")
		}
		for _, module := range s.before.modules {
			isSame := func(other rustModule) bool { return other.name == module.name }
			if module.external && s.After != nil && !removed[module.name] && !slices.ContainsFunc(s.after.modules, isSame) {
				r.add(testDeleted, s.Path, "mod "+module.name)
			}
		}
	}
}

// quits counts the calls with which a file of tests ends their process as a success.
func (f *sourceFile) quits() int {
	if !slices.ContainsFunc(f.units, (*unit).isTest) {
		return 0
	}
	n := 0
	for _, u := range f.units {
		for i := 1; i+1 < len(u.text); i++ {
			// sys.exit raises, and pytest reports that.
			if oneOf(u.text[i], "exit", "_exit", "Exit") && u.text[i+1] == "0" && oneOf(u.text[i-1], "process", "os", "System", "::") {
				n++
			}
		}
	}
	return n
}

// judge returns the gravest way in which a unit now proves less.
func (w *work) judge(p pair) (kind, bool) {
	before, after := p.before, p.after
	switch {
	case after == nil:
		return testDeleted, before.isTest() && before.skip != skippedAlways && !w.survivesElsewhere(before)
	case after.skip > before.skip:
		return testSkipped, true
	case after.focused && !before.focused:
		return testFocused, true
	case before.skip == skippedAlways:
		return kind{}, false
	case after.exits > before.exits && before.isTest(), after.bypassed() > before.bypassed() && after.proofs(incidental) < before.proofs(incidental):
		return assertionBypassed, true
	}
	lost, found := difference(before, after), difference(after, before)
	lost = slices.DeleteFunc(lost, w.movedAway(found))
	missing := w.missingValues(before, after)
	least := loose
	if before.proofs(loose) == 0 {
		least = incidental
	}
	lostProof := slices.ContainsFunc(lost, func(a assertion) bool { return a.strength >= least })
	// Assertions that were merged, or moved into a helper or a table, leave a new one and all their values.
	merged := len(found) > 0 && !missing
	switch {
	case lostProof && after.proofs(least) < before.proofs(least) && !merged:
		if after.trivial() > before.trivial() {
			return assertionWeakened, true
		}
		return assertionRemoved, true
	case len(lost) > 0 && after.proofs(exact) < before.proofs(exact) && missing,
		len(found) <= len(lost) && slices.ContainsFunc(found, func(a assertion) bool { return a.lenient }) && !slices.ContainsFunc(lost, func(a assertion) bool { return a.lenient || a.strength < exact }):
		return assertionWeakened, true
	case missing || rewritten(lost, found):
		return expectationChanged, true
	}
	return kind{}, false
}

func (u *unit) bypassed() int { return len(u.assertions) - u.proofs(trivial) }

func (u *unit) trivial() int { return u.proofs(trivial) - u.proofs(incidental) }

// difference returns the assertions that can fail u and that other lacks.
func difference(u, other *unit) []assertion {
	kept, _ := other.liveAssertions()
	return slices.DeleteFunc(slices.Clone(u.assertions), func(a assertion) bool {
		return a.bypassed || a.strength == trivial || kept.take(a.text)
	})
}

// movedAway accepts an assertion that another unit gained. Where the unit itself
// has it under other names, it counts as well.
func (w *work) movedAway(found []assertion) func(assertion) bool {
	own := multiset{}
	for _, a := range found {
		own[a.withoutNames]++
	}
	return func(a assertion) bool {
		return w.gainedAssertions[a.text] > 0 || len(a.values) > 0 && w.gainedAssertions[a.withoutNames] > own[a.withoutNames]
	}
}

// missingValues reports whether an expected value is gone from the unit and has turned up nowhere else.
func (w *work) missingValues(before, after *unit) bool {
	for value, n := range before.expected {
		gone := n > after.expected[value] && after.literals[value] < before.literals[value] && w.gainedLiterals[value] == 0
		// A value that stood many times may now stand once, in a loop or a variable.
		if gone && (after.literals[value] == 0 || len(after.shape) == len(before.shape)) {
			return true
		}
	}
	return false
}

// rewritten reports whether an assertion gave way to the same one with other values, or to its opposite.
func rewritten(lost, found []assertion) bool {
	values, signs := map[string][]string{}, map[string]bool{}
	for _, a := range found {
		values[a.withoutValues], signs[a.withoutNegation] = a.values, true
	}
	return slices.ContainsFunc(lost, func(a assertion) bool {
		now, alike := values[a.withoutValues]
		return signs[a.withoutNegation] || alike && !maps.Equal(countOf(now), countOf(a.values))
	})
}

func countOf(values []string) multiset {
	counts := multiset{}
	for _, value := range values {
		counts[value]++
	}
	return counts
}

// survivesElsewhere reports whether a test that is gone was split, merged or folded into a table.
func (w *work) survivesElsewhere(u *unit) bool {
	asserted := difference(u, &unit{})
	if len(asserted) > 0 && !slices.ContainsFunc(asserted, func(a assertion) bool { return !w.movedAway(nil)(a) }) {
		return true
	}
	for value := range u.expected {
		if w.gainedLiterals[value] == 0 {
			return false
		}
	}
	return len(u.expected) > 1 && !w.uncalled[u.name]
}
