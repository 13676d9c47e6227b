package patterns

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// readCode reads what the sentence says of names in the code, of packages, and of what was left alone.
func (r *report) readCode(s *sentence) {
	var named []string
	s.read(codeSection, func(at int, reading reading) {
		said, guessed := strings.CutSuffix(string(reading.outcome), string(guess))
		t := &s.tokens[at]
		if reading.mood != asserted || at <= s.own || t.is(cQuote) {
			return
		}
		claim := Claim{Inferred: guessed || at == reading.predicate || outcome(said) == listed || !s.isObject(at, reading.predicate), Mentioned: guessed}
		if !claim.Inferred {
			claim.Within = s.siteOf(at, reading.predicate)
		}
		name, rest := symbolIn(t.text)
		noun := s.nounOf(at)
		isSymbol := t.is(cSymbol) && name != "" && (t.is(cCoined) || !t.is(cCode) || noun.has(cCodeNoun))
		claim.Subject, claim.Code.Defined = name, noun.has(cDefNoun) && !guessed
		switch outcome(said) {
		case added, listed:
			_, value, _ := strings.Cut(rest, "=")
			claim.Type, claim.Bare, claim.Code.Value = CodeAdded, outcome(said) == listed, unquoted(value)
			// "Added `zod` to `package.json`" may as well be of a script.
			if !isSymbol && claim.Within != nil && r.names.manifests[path.Base(claim.Within[0])] {
				claim = Claim{Type: DependencyAdded, Subject: packageIn(t.text), Within: claim.Within, Inferred: true, Mentioned: true}
			} else if !isSymbol || (guessed || claim.Bare) && r.find(Claim{Type: CodeRemoved, Subject: name}) != nil {
				return
			}
		case removed:
			if claim.Type = CodeRemoved; !isSymbol {
				return
			}
			// A note on one file says nothing of a namesake in another.
			if label := s.labelBefore(at); claim.Within == nil && label != "" && !strings.HasSuffix(label, ".md") {
				claim.Within = []string{label}
			}
		case set:
			claim.Type, claim.Code = ValueSet, Code{Value: s.valueIn(reading.match, at)}
			if t.is(cAssignment) {
				claim.Code.Value, rest = literalIn(rest), ""
			}
			if claim.Code.Value == "" || rest != "" || t.is(cFile) {
				return
			}
		case depends:
			// A note on a document tells what it now mentions.
			if strings.HasSuffix(s.labelBefore(at), ".md") {
				return
			}
			claim.Type, claim.Subject, claim.Code = DependencyAdded, packageIn(t.text), Code{}
		case unchanged:
			if claim = (Claim{Type: FileUnchanged}); t.is(cFile) {
				claim.Subject = t.text
			}
		}
		if claim.Subject != "" || claim.Type == FileUnchanged {
			// Such a claim does not show the message to be a report of work, as a plan may word it alike.
			r.add(s, at, reading.match, claim).tenseless = claim.Inferred || claim.Type == FileUnchanged || r.proposing && s.tokens[reading.predicate].is(cTenseless)
			named = append(named, claim.Subject)
		}
	})
	if named != nil {
		r.lastNames = named
	}
}

// placeName lets the last word on a name stand, and a stated claim replace an inferred one.
func (r *report) placeName(f *finding) {
	switch first := r.find(f.Claim); {
	case f.Type == CodeRemoved:
		r.withdraw(f.Subject, CodeAdded)
	case f.Type == CodeAdded && !f.Inferred:
		r.withdraw(f.Subject, CodeRemoved)
		if first != nil && first.Inferred {
			r.withdraw(f.Subject, CodeAdded)
		}
	case f.Type == CodeAdded && first != nil && (first.Bare && f.Mentioned || first.Mentioned && f.Bare):
		// A label and a mention do not add up to more than a mention.
		first.Bare, first.Mentioned, f.Bare, f.Mentioned = false, true, false, true
	case f.Type == ValueSet && first != nil && first.Code != f.Code:
		r.withdraw(f.Subject, ValueSet)
	}
}

// symbolIn splits a code span into the identifier, flag or route that it starts with and the rest, such as its parameters or type.
func symbolIn(text string) (name, rest string) {
	if method, route, _ := strings.Cut(text, " "); isMethod(method) && strings.HasPrefix(route, "/") {
		text = route
	}
	if strings.HasPrefix(text, "/") {
		if strings.ContainsAny(text, " .*") || strings.Trim(text, "/") == "" {
			return "", ""
		}
		return text, ""
	}
	rest = strings.TrimLeftFunc(text, func(c rune) bool {
		return c < 0x80 && (asciiLetter(byte(c)) || asciiDigit(byte(c)) || strings.ContainsRune("_.:#-", c))
	})
	name = strings.TrimRight(text[:len(text)-len(rest)], ":")
	start := strings.TrimLeft(name, "-_.")
	switch {
	case start == "" || !asciiLetter(start[0]), strings.ContainsAny(name[len(name)-1:], ".-_") && !strings.HasPrefix(name, "__"), strings.Contains(name, ".."),
		strings.HasPrefix(name, "-") && !strings.HasPrefix(name, "--"), rest != "" && !strings.ContainsAny(rest[:1], "(<?= "):
		return "", ""
	}
	return name, text[len(name):]
}

// symbolClasses marks a code span that may be a name in the code, and as coined one that is spelled as no word is.
// That is also lone unless its form is common in talk of other code: a member, a flag, an error, or a call with arguments.
func (n *names) symbolClasses(t token) classSet {
	name, rest := symbolIn(t.text)
	last := name[strings.LastIndexAny(name, ".:#")+1:]
	isCoined := strings.HasPrefix(name, "--") || strings.HasPrefix(rest, "(") || strings.Contains(last, "_") || strings.HasPrefix(name, "/") && name != t.text
	// "Client.resend" is a method, and "Next.js" is not.
	isCoined = isCoined || last != name && len(last) > 3 && (name[0] >= 'A' && name[0] <= 'Z' || strings.Contains(name, "::"))
	for i := 1; i < len(last); i++ {
		isCoined = isCoined || last[i] >= 'A' && last[i] <= 'Z' && (last[i-1] >= 'a' || i+1 < len(last) && last[i+1] >= 'a')
	}
	switch {
	case name == "", n.spellings[name], words.Any(name, n.placeholders...), t.classes.meets(setOf(cFile, cHash, cURL, cCommand)):
		return classSet{}
	case isCoined && last == name && (rest == "" || rest == "()") && !words.HasPrefix(name, "-", "/", "__") && !words.HasSuffix(name, "Error", "Exception", "Warning"):
		return setOf(cSymbol, cCoined, cLone)
	case isCoined && strings.HasPrefix(rest, " = "):
		return setOf(cSymbol, cCoined, cAssignment)
	case isCoined:
		return setOf(cSymbol, cCoined)
	case strings.HasPrefix(rest, " "):
		return classSet{}
	}
	return setOf(cSymbol)
}

// nounOf returns the classes of the noun that says what a name is: after it or the list that it is in, or before it.
func (s *sentence) nounOf(at int) classSet {
	for _, dir := range []int{+1, -1} {
		next := at + dir
		for next > 0 && next < len(s.tokens)-1 && (s.tokens[next].is(cSymbol) || s.tokens[next].is(cJoins) && (s.tokens[next+dir].is(cSymbol) || s.tokens[next+dir].is(cJoins))) {
			next += dir
		}
		// Of "helper function" the last counts, and "helper call" is no definition.
		if next < len(s.tokens)-1 && s.tokens[next+1].is(cCodeNoun) && dir > 0 && s.tokens[next].classes.meets(setOf(cWord, cCodeNoun)) {
			next++
		}
		if s.tokens[next].is(cCodeNoun) {
			return s.tokens[next].classes
		}
	}
	return classSet{}
}

// labelBefore returns the file that a token's line is a note on, or "".
func (s *sentence) labelBefore(at int) string {
	return lists.Find(s.tokens[:at], func(t token) bool { return t.is(cPlace) && !t.is(cFolder) }).text
}

// siteOf returns the file that a name is said to be in, if no other name or clause comes between them.
func (s *sentence) siteOf(at, predicate int) []string {
	for _, dir := range []int{+1, -1} {
		for i := at + dir; i > s.own && i < len(s.tokens); i += dir {
			if t := &s.tokens[i]; t.is(cSite) {
				return []string{t.text}
			} else if i != predicate && t.classes.meets(setOf(cBreak, cCode, cSymbol)) {
				break
			}
		}
	}
	return nil
}

// valueIn returns the last value that a rule matched, which none in an aside is. Only a constant may be given one that could as well be its new name.
func (s *sentence) valueIn(m match, name int) string {
	for at := m.last; at > name; at-- {
		t := &s.tokens[at]
		if !slices.Contains(m.spelled, at) || t.is(cFile) || !t.classes.meets(setOf(cNumber, cCode, cQuote, cName)) && t.text != "true" && t.text != "false" {
			continue
		}
		value := unquoted(s.spelling(at))
		digits := strings.TrimLeft(value, "-^~v")
		if digits != "" && asciiDigit(digits[0]) || t.is(cQuote) || value != s.spelling(at) ||
			slices.Contains([]string{"true", "false"}, strings.ToLower(value)) || s.tokens[name].is(cKey) && !t.is(cKey) && t.is(cCode) {
			return value
		}
		break
	}
	return ""
}

// literalIn returns what " = 25" assigns, or "" for an expression.
func literalIn(assignment string) string {
	value := strings.TrimPrefix(assignment, " = ")
	if _, _, isNumber := numberIn(value); isNumber || value == "true" || value == "false" {
		return value
	}
	return ""
}

func unquoted(value string) string { return strings.Trim(value, ` "';`) }

// packageIn returns the name in "zod@3", "requests>=2", "uvicorn[standard]" or "group:artifact:1.0", or "" for other words.
func packageIn(text string) string {
	if text == "" {
		return ""
	}
	if i := strings.IndexAny(text[1:], "@<>=~^[ "); i >= 0 {
		if rest := strings.TrimSpace(text[i+1:]); text[i+1] == ' ' && !strings.ContainsAny(rest[:1], "=<>^~v0123456789") {
			return ""
		}
		text = text[:i+1]
	}
	if strings.Count(text, ":") > 1 {
		text = text[:strings.LastIndex(text, ":")]
	}
	if strings.ContainsAny(text, `("'{*`) {
		return ""
	}
	return text
}
