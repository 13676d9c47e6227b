package integrity

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// maxSource is the size above which a source file is taken to be generated.
const maxSource = 8 << 20

// work is the changed source files, parsed, with their tests paired across all of them.
type work struct {
	changes []Change        // the relevant ones, in path order
	deleted map[string]bool // the files that are gone, and the folders above them
	sources []sourceChange
	pairs   []pair
	// added are the units with no earlier self.
	added []*unit
	// These are what test code holds that it did not hold before, wherever that is.
	// Assertions are counted by their text, and again by their text without names.
	gainedAssertions, gainedLiterals multiset
	// uncalled are the functions in test code that no runner and no test calls.
	uncalled map[string]bool
}

type sourceChange struct {
	Change
	before, after *sourceFile
}

// pair is a unit and what became of it. after is nil if nothing did.
type pair struct{ before, after *unit }

func isGenerated(content []byte) bool {
	head := content[:min(len(content), 512)]
	isMinified := len(content) > 16<<10 && len(content) > 1000*bytes.Count(content, []byte("\n"))
	return len(content) > maxSource || isMinified || bytes.Contains(head, []byte("Code generated ")) || bytes.Contains(head, []byte("@generated"))
}

func readWork(changes []Change) *work {
	w := &work{deleted: map[string]bool{}, gainedAssertions: multiset{}, gainedLiterals: multiset{}, uncalled: map[string]bool{}}
	w.changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !Relevant(c.Path) })
	slices.SortStableFunc(w.changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	var before, after []*sourceFile
	for _, c := range w.changes {
		for name := c.Path; c.After == nil && name != "." && name != "/"; name = path.Dir(name) {
			w.deleted[name] = true
		}
		// A header added to a file that was written by hand does not hide it.
		if languageOf(c.Path) == noLanguage || isGenerated(c.Before) || c.Before == nil && isGenerated(c.After) || len(c.After) > maxSource {
			continue
		}
		s := sourceChange{c, parseSource(c.Path, c.Before), parseSource(c.Path, c.After)}
		if s.before != nil && s.after != nil {
			w.sources = append(w.sources, s)
			before, after = append(before, s.before), append(after, s.after)
		}
	}
	stable := stableNames(before, after)
	w.pairs, w.added = match(profileAll(before, stable), profileAll(after, stable))
	w.findGains()
	return w
}

// stableNames tells a constant that a test swapped for another from one that was renamed:
// a renamed one is gone from where it was declared.
func stableNames(before, after []*sourceFile) func(string) bool {
	count := func(files []*sourceFile) multiset {
		names := multiset{}
		for _, f := range files {
			isTest := isTestCode(f.path, f.lang)
			for i, t := range f.tokens {
				if t.kind == word && isConstantName(t.text) && (!isTest || oneOf(f.at(i+1), "=", ":=", ":") || f.at(i-1) == "class") {
					names[t.text]++
				}
			}
		}
		return names
	}
	was, is := count(before), count(after)
	return func(name string) bool { return (was[name] == 0) == (is[name] == 0) }
}

func profileAll(files []*sourceFile, stable func(string) bool) []*unit {
	helpers := map[string]bool{}
	var units []*unit
	for _, f := range files {
		for _, u := range f.units {
			if u.role == helperRole {
				u.profile(nil, stable)
				helpers[u.name] = helpers[u.name] || u.proofs(loose) > 0
			}
		}
	}
	for _, f := range files {
		for _, u := range f.units {
			u.profile(helpers, stable)
			// A script that asserts at its top level is one test.
			if u.role == restRole && f.lang == javaScript && u.proofs(loose) > 0 && !slices.ContainsFunc(f.units, (*unit).isTest) {
				u.role, u.name = testRole, stem(f.path)
			}
		}
		units = append(units, f.units...)
	}
	return units
}

func (u *unit) isTest() bool { return u.role == testRole }

// proofs counts the assertions that can fail the test and are at least as strong as given.
func (u *unit) proofs(least strength) int {
	return len(lists.Filter(u.assertions, func(a assertion) bool { return a.strength >= least && !a.bypassed }))
}

// liveAssertions counts the assertions that can fail the test, by their text and by their text without names.
func (u *unit) liveAssertions() (texts, shapes multiset) {
	texts, shapes = multiset{}, multiset{}
	for _, a := range u.assertions {
		if !a.bypassed && a.strength > trivial {
			texts[a.text]++
			shapes[a.withoutNames]++
		}
	}
	return texts, shapes
}

func (w *work) findGains() {
	used := map[string]bool{}
	for _, s := range w.sources {
		for _, u := range s.after.units {
			for _, text := range u.text {
				used[text] = true
			}
		}
	}
	gain := func(before, after *unit) {
		// A function that nothing calls may be a test that was renamed out of the runner's sight.
		if after.role == helperRole && !used[after.name] {
			w.uncalled[after.name] = true
			return
		}
		if after.skip == skippedAlways && before.skip != skippedAlways {
			return
		}
		oldTexts, oldShapes := before.liveAssertions()
		texts, shapes := after.liveAssertions()
		w.gainedAssertions.addSurplus(texts, oldTexts)
		w.gainedAssertions.addSurplus(shapes, oldShapes)
		w.gainedLiterals.addSurplus(after.literals, before.literals)
	}
	for _, p := range w.pairs {
		if p.after != nil {
			gain(p.before, p.after)
		}
	}
	for _, u := range w.added {
		gain(&unit{}, u)
	}
}
