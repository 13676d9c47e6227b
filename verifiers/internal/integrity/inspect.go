package integrity

// Inspect returns the ways in which the changes weaken a check, in path order.
// Pass every Relevant change at once: that is how a move is told from a deletion.
func Inspect(changes []Change) []Finding {
	r, w := &report{items: map[place][]string{}, tests: map[place][]string{}}, readWork(changes)
	w.inspectTests(r)
	w.inspectEntryPoints(r)
	w.inspectSuppressions(r)
	for _, c := range rewrittenSnapshots(w.changes) {
		if c.After == nil {
			r.note(snapshotChanged, c.Path, "been deleted, with the output that it recorded")
		} else {
			r.note(snapshotChanged, c.Path, "its recorded output rewritten")
		}
	}
	w.inspectScripts(r)
	w.inspectSettings(r)
	return r.findings()
}

// AddedTests returns the names of the tests that the changes add, as the source
// spells them and without their suites. A test that moved or was renamed is not new.
func AddedTests(changes []Change) []string {
	var names []string
	for _, u := range readWork(changes).added {
		if u.isTest() && !u.placeholder && u.name != "" {
			names = append(names, u.name)
		}
	}
	return names
}
