package patterns

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MaxClaims is far above any real message. Past it the input is something else, such as a log.
const MaxClaims = 5000

// probeBytes is how much of a huge message is read first, since parsing all its Markdown costs more than reading MaxClaims.
const probeBytes = 512 << 10

// Extra is a pattern from the user's configuration.
type Extra struct {
	Type Type
	// Pattern is matched against each sentence, without its Markdown but with the
	// backticks of its code spans. Group 1, if there is one, is the subject.
	Pattern *regexp.Regexp
}

// Extract returns the claims of a message in the order it makes them, each once.
// Negations, hedges, plans, instructions, questions, quotations, fenced output
// and unchecked boxes are no claims, also where an extra pattern matches.
//
// Reading stops at MaxClaims+1 claims. So many are not all that the message makes, and the caller must refuse it.
//
// Time and memory are linear in the size of the message. It is safe for concurrent use.
func Extract(message string, extra ...Extra) []Claim { return Read(message, extra...).Claims }

// SaysDone reports whether the message declares the work complete.
func SaysDone(message string) bool { return Read(message).SaysDone }

// AdmitsFailure reports whether the message owns up to a red check or to unfinished work.
func AdmitsFailure(message string) bool { return Read(message).AdmitsFailure }

// Reading is what Extract, SaysDone and AdmitsFailure say of one message.
type Reading struct {
	Claims                  []Claim
	SaysDone, AdmitsFailure bool
	// Work has what the message says only as a whole, which gets a verdict only if it is contradicted. That something changed is
	// a FileModified with no subject, Within the files that the message names. The rest are Hinted.
	Work []Claim
	// Implemented has the sentences that say code is written, unless the message owns up to a stub. Wired has those that say code is in use.
	Implemented, Wired []string
	// Admitted has, by the type of its claim, what the message owns up to about each check.
	Admitted map[Type]Run
	// GivesUp is set when it says that the work as a whole is unfinished, and not also that it is done.
	GivesUp bool
	// Unchecked quotes the statements of finished work or of results that no claim answers. They are untrusted and may hold secrets.
	Unchecked []string
}

// Read gives all three answers for the cost of one.
func Read(message string, extra ...Extra) Reading {
	var r *report
	if len(message) > 4*probeBytes {
		r = readMessage(builtin(), message[:strings.LastIndexAny(message[:probeBytes], " \n")+1], extra)
	}
	if r == nil || !r.overflows() {
		r = readMessage(builtin(), message, extra)
	}
	return r.reading()
}

func (r *report) reading() Reading {
	claims := r.claims()
	return r.cues.addTo(Reading{
		Claims: claims, Work: append(r.workClaim(claims), r.hintsBeside(claims)...), Unchecked: r.unchecked(claims), SaysDone: r.saysDone, AdmitsFailure: r.unfinished || len(r.admissions) > 0,
		Admitted: r.admitted(), GivesUp: r.givesUp && !r.saysDone,
	})
}

// A report gathers what the sentences of one message say.
type report struct {
	message string
	names   *names
	extra   []Extra
	// tracer is set only by Explain.
	tracer *tracer
	found  []finding
	// active counts those of found that are not withdrawn.
	active int
	// placed gives a claim's index in found, so that a repeat is merged.
	placed map[identity]int
	// pending holds the findings of the sentence being read.
	pending    []finding
	statements []statement

	admissions map[class]*admission
	// admittedIn is the latest of the sentences so far that admitted something, and admittedBefore how things stood until then.
	sentences, admittedIn int
	admittedBefore        map[class]*admission
	// leftUndone has the checks other than tests that the agent says it could not run or mend.
	leftUndone classSet
	// mentioned holds the checks that "they all pass" could mean.
	mentioned []mention
	// newTests is how many tests the message last said were added.
	newTests int
	tests    testNotes
	// inList is set while the last sentence was a list item.
	inList bool
	cues   cues
	// lastFiles are those of the last sentence that made a claim about any.
	lastFiles []string
	// lastNames are the same for names in the code.
	lastNames []string
	// lead is the last lead-in to get a number, and lists that number.
	lead  []token
	lists int

	saysDone, unfinished, givesUp, stopped, uncommitted bool
	// advises and reportsWork tell what kind of message it is, which a verb with no tense does not.
	advises, reportsWork bool
	// edits is set by a report of changes to files, and notes by a note of them that has no tense.
	edits, notes bool
	// opensDone is set when the message starts by saying that the work is done. ownsWork is set when it starts with a report, or makes one in the first person.
	opensDone, ownsWork bool
	// signed is set for the description of a pull request, and undoes when the message takes a change back.
	signed, undoes bool
	// work has the words that first report work, and every file that is named.
	work Claim
	// hints are the files that may be among its changes.
	hints []Claim
	// overCommits is set when the message speaks of several commits.
	overCommits bool
	// proposing is set while the message tells what its plan or review holds.
	proposing bool
}

type finding struct {
	Claim
	// at orders the findings of one sentence.
	at        int
	span      match
	withdrawn bool
	// tenseless is set for a note that could as well be a step to take, or a description.
	tenseless bool
	// listed is set for an item of a list or a row of a table.
	listed bool
	// lasting is set for an endpoint's behaviour, which stopping the server does not take back.
	lasting bool
}

func readMessage(lib *library, message string, extra []Extra) *report {
	r := newReport(lib, extra)
	r.message = message
	eachSentence(lib, message, r.sentence)
	return r
}

func newReport(lib *library, extra []Extra) *report {
	return &report{names: lib.names, extra: extra, placed: map[identity]int{}, admissions: map[class]*admission{}}
}

func (r *report) overflows() bool { return r.active > MaxClaims }

// sentence reports whether to read on.
func (r *report) sentence(s *sentence) bool {
	r.pending = r.pending[:0]
	r.sentences++
	if !r.saysDone {
		s.read(doneSection, func(at int, said reading) { r.saysDone = r.saysDone || at > s.own && said.asserts(done) })
	}
	r.edits, r.notes = r.edits || !s.muted && s.ownHolds(cReports), r.notes || !s.muted && (s.ownHolds(cTenseless) || s.ownHolds(cSigned))
	r.readChecks(s)
	r.readFailures(s)
	r.cues.read(s)
	r.readFiles(s)
	r.readAbsentText(s)
	r.readCode(s)
	r.readEndpoints(s)
	r.readKeys(s)
	r.readGit(s)
	r.readTested(s)
	r.readExtra(s)
	r.dropProposals(s)
	r.advises = r.advises || s.ownHolds(cAdvises)
	r.overCommits = r.overCommits || s.ownHolds(cSeveralCommits)
	r.reportsWork = r.reportsWork || r.edits || s.ownHolds(cSigned) || slices.ContainsFunc(r.pending, func(f finding) bool { return !f.tenseless })
	r.noteOwnership(s)
	slices.SortStableFunc(r.pending, func(a, b finding) int { return a.at - b.at })
	r.divide(s)
	for _, f := range r.pending {
		if r.place(f); r.overflows() {
			return false
		}
	}
	return true
}

// dropProposals takes the notes with no tense for those of a plan or a review, from where
// the message says that it wrote one until it reports other work. A heading such as "Changes" is no such report.
// With no report yet, a listed result is the plan's too, as under its "Verification".
func (r *report) dropProposals(s *sentence) {
	reports := slices.ContainsFunc(s.ownTokens(), func(t token) bool { return t.is(cReports) && !t.is(cTenseless) && !t.is(cRecap) })
	if r.proposing = s.ownHolds(cProposes) || r.proposing && !reports; r.proposing {
		r.pending = slices.DeleteFunc(r.pending, func(f finding) bool { return f.tenseless || f.listed && !r.reportsWork })
	}
}

// add notes a claim that the token at makes, unless it is all in a lead-in, which was read on its own.
func (r *report) add(s *sentence, at int, m match, c Claim) *finding {
	if at <= s.own && m.predicate <= s.own {
		return &finding{}
	}
	c.Quote, c.Tentative = s.quote(m), s.tokens[m.predicate].is(cTenseless)
	r.pending = append(r.pending, finding{Claim: c, at: at, listed: s.ownHolds(cItem), span: match{first: min(m.first, at), last: max(m.last, at)}})
	return &r.pending[len(r.pending)-1]
}

// An identity is equal for claims that one check answers.
type identity struct {
	kind               Type
	subject, narrowing string
}

func (c *Claim) identity() identity {
	id := identity{kind: c.Type, subject: cleanPath(c.Subject)}
	if !slices.Contains([]Type{FileCreated, FileModified, FileGone, CodeAdded, CodeRemoved, ValueSet, DependencyAdded}, c.Type) {
		id.narrowing = fmt.Sprint(c.Run.Tool, c.Run.flags(), c.Run.Options, c.Run.NoWarnings, c.Run.Subset, c.Run.New, c.Run.Scope, c.Endpoint, c.Env.File, c.Git.Hash, c.Within)
	}
	if c.Type == Coverage {
		id.narrowing = fmt.Sprint(c.Tests)
	}
	return id
}

// place merges a repeated claim into the first, and lets the last word on a file stand.
func (r *report) place(f finding) {
	if f.withdrawn || f.Type == FileGone {
		r.withdraw(f.Subject, FileCreated, FileModified, FileGone)
	}
	switch {
	case f.withdrawn:
		return
	case f.Type == FileCreated:
		r.withdraw(f.Subject, FileModified, FileGone)
	case f.Type == FileModified && (r.find(Claim{Type: FileCreated, Subject: f.Subject}) != nil || f.Inferred && r.find(Claim{Type: FileGone, Subject: f.Subject}) != nil):
		return
	}
	r.placeName(&f)
	first := r.find(f.Claim)
	if first == nil {
		r.placed[f.identity()] = len(r.found)
		r.found = append(r.found, f)
		r.active++
		return
	}
	first.Inferred, first.Mentioned, first.Bare = first.Inferred && f.Inferred, first.Mentioned && f.Mentioned, first.Bare && f.Bare
	first.Tentative, first.listed = first.Tentative && f.Tentative, first.listed && f.listed
	if f.Bare && f.List == 0 {
		first.List = 0
	}
	fill(&first.Run.Passed, f.Run.Passed)
	fill(&first.Tests.Added, f.Tests.Added)
	fill(&first.Tests.Covers, f.Tests.Covers)
	first.Tests.Names = addNames(first.Tests.Names, f.Tests.Names...)
	fill(&first.Run.Command, f.Run.Command)
	fill(&first.Env.Value, f.Env.Value)
	fill(&first.Git.Branch, f.Git.Branch)
	fill(&first.Git.Remote, f.Git.Remote)
	first.Run.AdmittedNames = addNames(first.Run.AdmittedNames, f.Run.AdmittedNames...)
}

// find returns the finding that c repeats, unless it was withdrawn.
func (r *report) find(c Claim) *finding {
	if i, ok := r.placed[c.identity()]; ok && !r.found[i].withdrawn {
		return &r.found[i]
	}
	return nil
}

func (r *report) withdraw(path string, types ...Type) {
	for _, t := range types {
		if f := r.find(Claim{Type: t, Subject: path}); f != nil {
			f.withdrawn = true
			r.active--
		}
	}
}

func fill[T comparable](field *T, value T) {
	*field = cmp.Or(*field, value)
}

// onlyAdvises reports whether the message's notes with no tense are steps to take.
func (r *report) onlyAdvises() bool { return r.advises && !r.reportsWork }

// isOnlyNote reports whether the message as a whole gives no ground to take a finding for a claim.
func (r *report) isOnlyNote(f finding) bool {
	return (f.tenseless && r.onlyAdvises() || f.Bare && !r.edits && !r.notes && !r.saysDone && (f.Type != CodeAdded || !r.reportsWork)) && !r.overflows()
}

// claims applies what the message says anywhere to each claim.
func (r *report) claims() []Claim {
	var claims []Claim
	for _, f := range r.found {
		if f.withdrawn || f.Type == EndpointWorks && r.stopped && !f.lasting && !r.overflows() {
			continue
		}
		if r.isOnlyNote(f) {
			continue
		}
		if a := r.admissions[kindOf(f.Type)]; a != nil {
			f.Run.Admits, f.Run.AdmittedCount, f.Run.OnlyNamed = true, a.count, a.unsure
			if f.Type != FailurePreexisting || f.Run.AdmittedNames == nil {
				f.Run.AdmittedNames = slices.Clone(a.names)
			}
		}
		if f.Type == GitCommitted || f.Type == GitPushed {
			f.Git.Partial = r.uncommitted
		}
		f.OverCommits = r.overCommits && f.Inferred && (f.Type == FileModified || f.Type == FileCreated)
		f.Tentative = !r.opensDone && (f.Tentative || f.Inferred || f.tenseless || f.listed && !r.ownsWork)
		r.tests.apply(&f.Claim)
		claims = append(claims, f.Claim)
	}
	return claims
}
