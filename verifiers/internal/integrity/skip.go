package integrity

import "strings"

// truth is what can be told of a condition without running it.
type truth int

const (
	sometimesTrue truth = iota
	alwaysTrue
	neverTrue
)

// constant returns the truth of a condition, which is known only for a literal.
func (c *code) constant(s span) truth {
	for c.at(s.from) == "(" && c.next(s.from) == s.to {
		s = c.inside(s.from)
	}
	switch text := c.at(s.from); {
	case s.to-s.from != 1:
	case oneOf(text, "false", "False", "0"):
		return neverTrue
	case oneOf(text, "true", "True", "1") || c.is(s.from, quoted):
		return alwaysTrue
	}
	return sometimesTrue
}

// skipWhen rates a skip that applies when a condition has the given truth.
func (c *code) skipWhen(condition span, when bool) skip {
	switch known := c.constant(condition); {
	case known == sometimesTrue:
		return skippedSometimes
	case (known == alwaysTrue) == when:
		return skippedAlways
	}
	return runs
}

// skipIn rates the calls with which a body skips its test: t.Skip(), this.skip(), a skipped subtest, an assumption and their like.
func (f *sourceFile) skipIn(body span) skip {
	found := runs
	for i := body.from; i < body.to; i++ {
		switch name, called := f.at(i), f.at(i+1) == "("; {
		case f.lang == golang && called && oneOf(name, "Skip", "Skipf", "SkipNow") && f.at(i-1) == "." && f.isTestingValue(i-2),
			f.lang == python && f.isPythonSkip(i):
			found = max(found, f.skipAt(i, body))
		case f.lang == python && name == "importorskip":
			found = max(found, skippedSometimes)
		case !called:
		case f.lang == javaScript && oneOf(name, "skip", "todo") && f.at(i-1) == "." && oneOf(f.at(i-2), "t", "this", "ctx", "context", "test", "it"):
			level := f.skipAt(i, body)
			if f.at(i+2) != ")" && !f.is(i+2, quoted) {
				level = min(level, f.skipWhen(span{i + 2, i + 3}, true))
			}
			found = max(found, level)
		case f.lang == javaScript && oneOf(name, "test", "it") && f.is(i+2, quoted) && f.reads(i+3, ",", "{"):
			var subtest testCall
			f.readTestOptions(i+4, &subtest)
			found = max(found, subtest.skip)
		case f.lang == jvm && strings.HasPrefix(name, "assume") && len(f.arguments(i+1)) > 0:
			found = max(found, f.skipWhen(f.arguments(i + 1)[0], name == "assumeFalse"))
		}
	}
	return found
}

// skipAt rates a call that skips by whether a branch within body leads to it.
func (c *code) skipAt(i int, body span) skip {
	if c.mentionsAtLevel(c.header(i), "if", "else", "&&", "||", "case") {
		return skippedSometimes
	}
	for open := c.tokens[i].parent; open >= body.from; open = c.tokens[open].parent {
		if c.at(open) != "{" || c.condition(open) == alwaysTrue {
			continue
		}
		header := c.header(open)
		// A Go if with an init statement has its keyword before the semicolon.
		if c.mentionsAtLevel(header, "if", "elif", "else", "switch", "select", "except", "catch", "match", "when") || c.lang == golang && c.at(header.from-1) == ";" {
			return skippedSometimes
		}
	}
	return skippedAlways
}

func (c *code) mentionsAtLevel(s span, texts ...string) bool {
	for i := range c.level(s) {
		if oneOf(c.at(i), texts...) {
			return true
		}
	}
	return false
}

// condition returns the truth of the if that opens a block.
func (c *code) condition(open int) truth {
	end := open
	if c.at(end-1) == ":" {
		end--
	}
	from := c.previous(end)
	if !oneOf(c.at(from-1), "if", "while") {
		return sometimesTrue
	}
	return c.constant(span{from, end})
}

// deadSkip reports a test that stands under "if (false)".
func (c *code) deadSkip(i int) skip {
	for ; i >= 0; i = c.tokens[i].parent {
		if c.condition(i) == neverTrue {
			return skippedAlways
		}
	}
	return runs
}

// spelling joins tokens with no space between them.
func (c *code) spelling(s span) string {
	var text strings.Builder
	for _, t := range c.tokens[s.from:min(s.to, s.from+maxHeader)] {
		text.WriteString(t.text)
	}
	return text.String()
}
