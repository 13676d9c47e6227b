package inspect

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Value is what the code gives a name that was said to be set.
type Value struct {
	Problem *verdict.Cause
	// Settings are those in the file that the claim names, else those that the work wrote, else all.
	Settings []Setting
	// AreNew is set when the work wrote the Settings.
	AreNew bool
	// Written is a file whose added lines have the stated value, as when the name takes it from another.
	Written string
}

// Setting is a line that gives a name a value.
type Setting struct {
	Place string
	// Literal is the value without its quotes, or "" if it is an expression. It may be a secret.
	Literal string
}

// setting matches what follows a name that is given a value: perhaps a type, a sign, and the rest of the line.
var setting = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^["'\]]* *(?:(?::? *[\w&.<>\[\]]+ *)?[:?]?=+|:|>) *(.*)`)
})

// literal matches a quoted or bare value that nothing but a comment or the next entry follows.
var literal = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|([-+^~]?\d[\w.]*|(?i:true|false))) *(?:$|[,;)}#]|//|</)`)
})

func (c *codebase) value(claim patterns.Claim) (Value, error) {
	n := parseName(claim.Subject)
	if n.spellings == nil || claim.Code.Value == "" {
		return Value{Problem: verdict.UnclearSubject.Because("the claim has no name and value to look for")}, nil
	}
	place, edits, problem, err := c.scope(claim)
	if problem != nil || err != nil {
		return Value{Problem: problem}, err
	}
	edits = lists.Filter(edits, func(e edit) bool { return e.path == place || place == "" && !isTest(e.path) && !isDocument(e.path) })
	sets := func(s sighting) bool {
		return s.medium == inCode && (place != "" || !isTest(s.file)) && valueAfter(s) != ""
	}
	now, _ := n.compare(edits)
	all := lists.Filter(now, sets)
	var found Value
	if written := lists.Filter(all, func(s sighting) bool { return s.changed }); len(written) > 0 {
		all, found.AreNew = written, true
	} else if place == "" {
		all = append(all, lists.Filter(c.elsewhere(n, func(sighting) bool { return false }), sets)...)
	}
	for _, s := range all {
		text := valueAfter(s)
		if parts := literal().FindStringSubmatch(text); parts != nil {
			text = parts[1] + parts[2] + parts[3]
		} else if strings.TrimRight(text, ",;") == claim.Code.Value {
			text = claim.Code.Value
		} else {
			text = ""
		}
		found.Settings = append(found.Settings, Setting{Place: where([]sighting{s}, sets), Literal: text})
	}
	found.Written = lists.Find(edits, func(e edit) bool {
		gained, _ := e.lines()
		return slices.ContainsFunc(gained, func(line string) bool { return !isCommentLine(line) && words.Has(line, claim.Code.Value) })
	}).path
	return found, nil
}

func valueAfter(s sighting) string {
	if strings.HasSuffix(s.before, "#define ") {
		return strings.TrimSpace(s.after)
	}
	// Of the doubled signs only a requirement's "name==1.2" sets, and ">" only as the end of a tag.
	compares := words.HasPrefix(strings.TrimSpace(s.after), "==", ">") && !strings.HasSuffix(s.before, "<") && !strings.HasSuffix(s.file, ".txt")
	if parts := setting().FindStringSubmatch(s.after); parts != nil && !compares {
		return parts[1]
	}
	return ""
}
