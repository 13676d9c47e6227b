package patterns

import "strings"

func (r *report) readKeys(s *sentence) {
	s.read(keySection, func(at int, reading reading) {
		if !reading.asserts(set) {
			return
		}
		key, value, _ := strings.Cut(strings.TrimPrefix(s.tokens[at].text, "export "), "=")
		fill(&value, s.valueAfter(at))
		env := Env{File: s.envFileFor(at), Value: strings.Trim(value, `"'`)}
		r.add(s, at, reading.match, Claim{Type: EnvSet, Subject: strings.ToUpper(key), Env: env})
	})
}

// valueAfter finds the value in "to `x`", "= x" or "(`x`)".
func (s *sentence) valueAfter(key int) string {
	for at := key + 1; at < len(s.tokens)-1 && at <= key+6 && !s.tokens[at].is(cKey); at++ {
		t := &s.tokens[at]
		if t.is(cEnvFile) || strings.HasPrefix(t.text, ".env.") {
			continue
		}
		if t.classes.meets(setOf(cCode, cQuote, cURL)) || s.tokens[at-1].is(cValueMark) && t.classes.meets(setOf(cWord, cName, cNumber, cHash)) {
			return s.spelling(at)
		}
	}
	return ""
}

// envFileFor returns the sentence's env file. Where it names several, the nearest in the key's clause is meant.
func (s *sentence) envFileFor(key int) string {
	first, last := s.clauseOf(key, key, cBreak)
	file, nearest := "", 0
	for at := range s.tokens {
		distance := max(at-key, key-at)
		if at < first || at > last {
			distance += maxSentenceTokens
		}
		if s.tokens[at].is(cEnvFile) && (file == "" || distance < nearest) {
			file, nearest = s.tokens[at].text, distance
		}
	}
	return file
}
