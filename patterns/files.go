package patterns

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// readFiles also lets "then I removed it" take back what was said of the files before.
func (r *report) readFiles(s *sentence) {
	var named []string
	hints := map[int]match{}
	s.read(fileSection, func(at int, reading reading) {
		said, guessed := strings.CutSuffix(string(reading.outcome), string(guess))
		reading.outcome = outcome(said)
		// Under a heading that names a file, "Removed" is of things in it.
		if reading.mood != asserted || at < s.own && reading.outcome == gone {
			return
		}
		r.undoes = r.undoes || reading.outcome == restored
		if !s.tokens[at].is(cFile) {
			for _, path := range r.lastFiles {
				r.withdraw(path, FileCreated, FileModified)
			}
			for _, name := range r.lastNames {
				r.withdraw(name, CodeAdded, ValueSet, DependencyAdded)
			}
			return
		}
		bare := s.tokens[reading.predicate].is(cFile)
		if reading.outcome == labels || bare && !r.countsLabel(s, at) || reading.outcome != gone && reading.outcome != restored && s.isUnsure(at, reading.predicate) {
			hints[at] = reading.match
			return
		}
		named = append(named, s.tokens[at].text)
		claim := Claim{Type: FileModified, Subject: s.pathAt(at), Inferred: guessed || bare || !s.isObject(at, reading.predicate), Bare: bare, List: r.listOf(s, at, bare)}
		// Settings and output may be those of the program's users. A test never is.
		isData := s.tokens[at].is(cData)
		claim.Mentioned = guessed && (isData || !s.tokens[at].is(cTestFile)) || bare && reading.outcome == modified && isData
		if s.tokens[at].partial && reading.outcome == gone {
			reading.outcome = modified
		}
		switch reading.outcome {
		case created:
			// Under a heading that names a file, "Added:" is of things in it too.
			if at >= s.own || reading.predicate < s.own || !s.tokens[reading.predicate+1].classes.meets(setOf(cColon, cFirm)) {
				claim.Type = FileCreated
			}
		case gone:
			claim.Type, claim.Moved = FileGone, s.tokens[reading.predicate].is(cMove)
		case modified:
			// Outside a code span, "read/write/" is as likely to be words cut by a line's end.
			if t := &s.tokens[at]; strings.HasSuffix(t.text, "/") && !t.is(cCode) {
				return
			} else if t.is(cFolder) {
				claim.Inferred, claim.Mentioned = true, true // what changed is something in it
			}
		}
		f := r.add(s, at, reading.match, claim)
		f.withdrawn, f.tenseless = reading.outcome == restored, bare || s.tokens[reading.predicate].is(cTenseless)
		r.edits = r.edits || !f.tenseless
	})
	if named != nil {
		r.lastFiles = named
	}
	r.readHints(s, hints)
}

// countsLabel reports whether a file with no verb is a claim: once the message has begun to report work, and not as part of a commit that it cites.
func (r *report) countsLabel(s *sentence, file int) bool {
	isReport := r.edits || r.notes || r.saysDone || s.tokens[s.own].is(cInRecap)
	citesCommit := s.ownHolds(cHash) || s.holds.has(cHash) && !r.edits
	return isReport && !citesCommit && !s.tokens[file].is(cFolder) && !s.tokens[s.own].is(cInAside)
}

// isUnsure reports whether a rule has marked the predicate, the file or one before it in a list as leaving the claim in doubt.
func (s *sentence) isUnsure(file, predicate int) bool {
	first := file
	for first > s.own && s.tokens[first-1].classes.meets(setOf(cFile, cBreak)) {
		first--
	}
	return s.tokens[predicate].is(cUnsure) || anyIs(s.tokens[first:file+1], cUnsure)
}

// listOf gives Claim.List. On a line of its own, the words before a colon are the file's lead-in.
func (r *report) listOf(s *sentence, file int, bare bool) int {
	lead, own := s.tokens[:s.own], s.tokens[s.own:max(s.own, file)]
	isLabel := len(own) > 1 && !own[0].is(cItem) && anyIs(own[1:], cColon) && !anyIs(own, cOpen)
	// "File:" says nothing of its own.
	if isLabel && slices.ContainsFunc(own, func(t token) bool { return !t.classes.meets(setOf(cBreak, cFileNoun, cNumber, cFile)) }) {
		lead = own
	}
	announces := func(t token) bool { return t.classes.meets(setOf(cRecap, cReports, cMakes, cTenseless)) }
	if len(lead) == 0 || slices.ContainsFunc(lead, announces) || bare && s.ownHolds(cReports) {
		return 0
	}
	if !slices.EqualFunc(lead, r.lead, func(a, b token) bool { return a.text == b.text }) {
		r.lead, r.lists = slices.Clone(lead), r.lists+1
	}
	return r.lists
}

// pathAt puts a bare name into the folder that follows it, if that lies outside any project: "`a.sql` in `/tmp`".
func (s *sentence) pathAt(at int) string {
	name := s.tokens[at].text
	if at+2 >= len(s.tokens) || !s.tokens[at+1].is(cAbout) || strings.Contains(name, "/") {
		return name
	}
	if folder := &s.tokens[at+2]; words.HasPrefix(folder.text+"/", "/tmp/", "/var/", "/etc/", "~/") && (!folder.is(cFile) || folder.is(cFolder)) {
		return path.Join(folder.text, name)
	}
	return name
}

// isObject reports whether a file and a predicate with a tense stand in one run of words,
// with no colon, dash, bracket or edge of a list item or table cell between them.
func (s *sentence) isObject(file, predicate int) bool {
	if t := &s.tokens[predicate]; t.is(cTenseless) && !t.is(cStated) {
		return false
	}
	for at := min(file, predicate) + 1; at < max(file, predicate); at++ {
		if t := &s.tokens[at]; t.partner > 0 && at+t.partner < max(file, predicate) {
			at += t.partner
		} else if t.classes.meets(setOf(cColon, cFirm, cOpen, cClose)) {
			return false
		}
	}
	return true
}

func cleanPath(path string) string {
	return strings.TrimSuffix(strings.TrimPrefix(path, "./"), "/")
}

// readAbsentText limits the claim to the files and folders that its clause names, or else to the file that it stands under.
func (r *report) readAbsentText(s *sentence) {
	s.read(textSection, func(at int, reading reading) {
		if !reading.asserts(absent) {
			return
		}
		claim := Claim{Type: TextAbsent, Subject: strings.TrimSuffix(searchedText(s.tokens[at].text), "()")}
		claim.Mentioned = anyIs(s.tokens[reading.first:reading.last+1], cUnsure) && s.tokens[at].is(cSymbol)
		first, last := s.clauseOf(reading.first, reading.last, cFirm)
		for i := first; i <= last; i++ {
			t := &s.tokens[i]
			if i != at && t.classes.meets(setOf(cFile, cSlashed)) && (s.tokens[i-1].is(cAbout) || s.tokens[i+1].is(cAbout) || claim.Within != nil) {
				claim.Within = addNames(claim.Within, t.text)
			}
		}
		for i := 0; i < at && claim.Within == nil; i++ {
			if s.tokens[i].is(cPlace) {
				claim.Within = addNames(nil, s.tokens[i].text)
			}
		}
		if words := strings.Fields(s.tokens[at].text); claim.Subject != s.tokens[at].text && len(words) > 2 {
			if place := words[len(words)-1]; !strings.Contains(place, claim.Subject) && place != "." && place[0] != '-' && !strings.ContainsAny(place, `"'`) {
				claim.Within = addNames(claim.Within, place)
			}
		}
		if claim.Subject != "" {
			r.add(s, at, reading.match, claim)
		}
	})
}

// searchedText returns what a grep command looks for, or the text itself if it is no such command.
// A regular expression is no text to search for, and gives "".
func searchedText(code string) string {
	program, arguments, _ := strings.Cut(strings.TrimPrefix(code, "git "), " ")
	if program != "grep" && program != "rg" && program != "ag" {
		if strings.ContainsAny(code, "|*") {
			return ""
		}
		return code
	}
	if i := strings.IndexAny(arguments, `"'`); i >= 0 {
		text, _, _ := strings.Cut(arguments[i+1:], arguments[i:i+1])
		if text = strings.ReplaceAll(text, `\.`, "."); strings.ContainsAny(text, `\^*|[`) {
			return ""
		}
		return text
	}
	for word := range strings.FieldsSeq(arguments) {
		if word[0] != '-' {
			return word
		}
	}
	return ""
}
