package patterns

import (
	"slices"
	"strings"
)

func (r *report) readEndpoints(s *sentence) {
	if s.holds.has(cStopped) {
		for at := s.own; at < len(s.tokens); at++ {
			r.stopped = r.stopped || s.tokens[at].is(cStopped) && s.moodOf(match{predicate: at}, true) == asserted
		}
	}
	s.read(urlSection, func(at int, reading reading) {
		if !reading.asserts(works) {
			return
		}
		// A server error is a report of a failure, not a claim that something works.
		if claim := (Claim{Type: EndpointWorks, Subject: s.tokens[at].text, Endpoint: s.endpointAt(at)}); claim.Endpoint.Status < 500 {
			_, path, _ := strings.Cut(strings.Replace(claim.Subject, "//", "", 1), "/")
			claim.Endpoint.AnyAnswer = path == "" && claim.Endpoint == Endpoint{} && !s.holds.has(cShows)
			r.add(s, at, reading.match, claim).lasting = s.tokens[reading.predicate].is(cLasting) && claim.Endpoint.Status != 0
		}
	})
}

// endpointAt reads the request from the URL's code span or the word before it,
// and the status and conditions from what follows, up to the next URL.
func (s *sentence) endpointAt(at int) Endpoint {
	var e Endpoint
	if t := &s.tokens[at]; at > s.own && t.is(cCode) {
		e = requestIn(strings.Trim(s.passage[t.start:t.end], "`"))
	}
	statuses := 0
	for i := s.own + 1; i < len(s.tokens) && (i <= at || !s.tokens[i].is(cURL)); i++ {
		t := &s.tokens[i]
		switch {
		case t.is(cURL) && i < at:
			e.Status, statuses = 0, 0
		case (t.is(cMethod) || t.is(cKey)) && (isMethod(s.spelling(i)) || i < at && t.is(cMethod) && len(t.text) > 4):
			fill(&e.Method, methodNamed(s.spelling(i)))
		case i > at && e.Body == "" && statuses < 2 && !e.Conditional && s.isBody(i):
			e.Body = t.text
		case t.is(cCondition):
			e.Conditional = e.Conditional || statuses < 2 && !s.lacks(i)
		case t.is(cStatus) && !s.tokens[i+1].is(cWord) && !s.tokens[i-1].is(cBefore):
			if statuses++; statuses == 1 {
				e.Status, _, _ = numberIn(t.text)
			}
		}
	}
	// Of several answers, a plain GET gets only one, and the words do not always say which.
	e.Conditional = e.Conditional || statuses > 1 && s.holds.has(cCondition)
	return e
}

// isBody reports whether a code span or a quotation is what an endpoint is said to answer: JSON, or text beside a word such as "returns".
func (s *sentence) isBody(at int) bool {
	t := &s.tokens[at]
	if !t.is(cCode) && !t.is(cQuote) || t.classes.meets(setOf(cStatus, cCommand, cFile, cURL)) || t.text == "" || s.moodOf(match{predicate: at}, false) != asserted {
		return false
	}
	return t.text[0] == '{' || t.text[0] == '[' || slices.ContainsFunc([]int{at - 1, at + 2}, func(i int) bool {
		return i < len(s.tokens) && s.tokens[i].is(cLasting) && s.tokens[i].foreign == (i > at) && !strings.Contains(t.text, "/")
	})
}

// lacks reports whether the condition is the want of something, as in "without a token", which a plain GET meets.
func (s *sentence) lacks(at int) bool {
	before, after := s.tokens[max(at-3, 0):at], s.tokens[at+1:min(at+3, len(s.tokens))]
	return anyIs(before, cDenies) || anyIs(after, cDeniesBack) || anyIs(after, cZero)
}

// methodNamed takes "POST" and "posting".
func methodNamed(word string) string {
	word = strings.ToUpper(word)
	for size := len(word); size > 2; size-- {
		if isMethod(word[:size]) {
			return word[:size]
		}
	}
	return ""
}

// requestIn reads "POST http://…" or a curl command line.
func requestIn(code string) Endpoint {
	var e Endpoint
	sends := false
	for word := range strings.FieldsSeq(code) {
		if method := strings.TrimPrefix(word, "-X"); isMethod(method) {
			e.Method = method
		}
		switch word, _, _ = strings.Cut(word, "="); word {
		case "-d", "--data", "--data-raw", "--data-binary", "--json", "-F", "--form":
			sends, e.Conditional = true, true
		case "-H", "--header", "-u", "--user", "-b", "--cookie", "-L":
			e.Conditional = true
		}
	}
	if sends {
		fill(&e.Method, "POST")
	}
	return e
}
