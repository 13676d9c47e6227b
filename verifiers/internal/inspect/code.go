package inspect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Code is where a name stands that was said to be added or removed. A place is "file:line", a file, or "" for none.
type Code struct {
	Problem *verdict.Cause
	// File is the one that the claim names. All but Outside is then about that file alone.
	File string
	// Gained is code that the work added. Used is such code too, but only calls or imports what was said to be defined.
	Gained, Used string
	// IsNew is set when no changed file had the name at the base.
	IsNew bool
	// Outside is code, other than tests, that the work added to another file than File.
	Outside string
	// Standing is code that the work left as it was, and Defined a definition that is there now.
	Standing, Defined string
	// Redefined is set when the work wrote that definition.
	Redefined bool
	// Namesake is another definition of a flag, in a second file of the same language.
	Namesake string
	// Comment is a line of comment in code. Prose is any other text that is not surely code.
	Comment, Prose string
	// Lost is a file that lost a line with the name, and Undefined one that no longer defines it.
	Lost, Undefined string
	// Similar is a file whose added lines spell the name another way, or have what it may be generated from.
	Similar string
	// OutOfSight is set when the work may have put the name where nuhuh does not see it.
	OutOfSight *verdict.Cause
}

func (c *codebase) named(claim patterns.Claim) (Code, error) {
	n := parseName(claim.Subject)
	if n.spellings == nil {
		return Code{Problem: verdict.UnclearSubject.Because("the claim has no name to look for")}, nil
	}
	place, edits, problem, err := c.scope(claim)
	if problem != nil || err != nil {
		return Code{Problem: problem}, err
	}
	now, lost := n.compare(edits)
	found := Code{File: place, IsNew: len(lost) == 0 && !slices.ContainsFunc(now, func(s sighting) bool { return !s.changed })}
	if place != "" {
		found.Outside = where(now, func(s sighting) bool { return s.file != place && s.changed && s.medium == inCode && !isTest(s.file) })
		edits = lists.Filter(edits, func(e edit) bool { return e.path == place })
		now, lost = n.compare(edits)
	}
	found.Lost = lists.Find(lost, func(sighting) bool { return true }).file
	if claim.Type == patterns.CodeRemoved {
		c.removed(&found, claim, n, now, lost)
	} else {
		c.added(&found, claim, n, edits, now)
	}
	return found, nil
}

func (c *codebase) added(found *Code, claim patterns.Claim, n name, edits []edit, now []sighting) {
	isCode := func(s sighting) bool { return s.medium == inCode || s.file == found.File && isDocument(s.file) }
	isUse := func(s sighting) bool {
		if n.isFlag || n.isRoute {
			return claim.Code.Defined && (s.onlyUses() || isTest(s.file) && !strings.HasSuffix(s.file, "conftest.py"))
		}
		return claim.Code.Defined && (s.onlyUses() || s.isQuoted() && isSource(s.file))
	}
	found.Gained = cmp.Or(
		where(now, func(s sighting) bool { return s.changed && s.defines() }),
		where(now, func(s sighting) bool { return s.changed && isCode(s) && !isUse(s) }),
		lists.Find(edits, func(e edit) bool {
			return e.isNew && e.after != "" && n.namesFile(e.path) && (n.isRoute || !claim.Code.Defined)
		}).path,
	)
	if found.Gained != "" {
		return
	}
	// A mention needs only some trace to explain it.
	isEnough := func(s sighting) bool { return claim.Inferred || isCode(s) }
	if found.File == "" && !slices.ContainsFunc(now, isEnough) && (!claim.Inferred || found.Lost == "") {
		now = append(now, c.elsewhere(n, isEnough)...)
	}
	found.Used = where(now, func(s sighting) bool { return s.changed && isCode(s) })
	found.Standing = where(now, func(s sighting) bool { return !s.changed && isCode(s) })
	found.Comment = where(now, func(s sighting) bool { return s.medium == inComment })
	found.Prose = where(now, func(s sighting) bool { return s.medium == inProse })
	if found.Used+found.Standing != "" || claim.Inferred && len(now) > 0 {
		return
	}
	// What the message names apart is another thing.
	others := lists.Filter(c.subjects, func(subject string) bool { return subject != claim.Subject })
	found.Similar = lists.Find(edits, func(e edit) bool {
		gained, _ := e.lines()
		resembles := func(line string) bool { return !isCommentLine(line) && n.resembles(e.path, line, others) }
		// A page or a slash command may be a document of that name, and no code.
		isPage := n.isRoute && e.isNew && fold(strings.TrimSuffix(path.Base(e.path), path.Ext(e.path))) == n.folded
		return isPage || !isDocument(e.path) && (slices.ContainsFunc(gained, resembles) || n.isBoundIn(e.after, gained))
	}).path
	if found.Similar == "" {
		found.Similar = lists.Find(c.tree.Files, n.namesFile)
	}
	switch {
	case found.Similar != "":
	case len(edits) > 0 && (supplied().MatchString(claim.Subject) || supplied().MatchString(n.spellings[0])):
		found.OutOfSight = verdict.UnclearSubject.Because("a language or a library may supply a name like that; check it yourself")
	default:
		found.OutOfSight = c.outOfSight(claim, n.spellings[0])
	}
}

func (c *codebase) removed(found *Code, claim patterns.Claim, n name, now, lost []sighting) {
	// A flag or a route is defined where code other than a test spells it out.
	defines := func(s sighting) bool {
		// In settings, the bare word is a key or a program's name.
		if n.isFlag && words.HasSuffix(s.file, ".toml", ".json") && !strings.HasSuffix(s.before, "--") {
			return false
		}
		if n.isFlag && s.isArgument() {
			return false
		}
		if n.isFlag || n.isRoute {
			return s.medium == inCode && !isTest(s.file) && (s.defines() || words.HasSuffix(s.before, "--", "/", `"`, "'") || strings.HasPrefix(s.after, ":"))
		}
		return s.defines()
	}
	found.Undefined = lists.Find(lost, func(was sighting) bool {
		return defines(was) && !slices.ContainsFunc(now, func(s sighting) bool { return defines(s) && (s.file == was.file || s.changed) })
	}).file
	if found.Undefined == "" && found.File == "" && !claim.Mentioned && !slices.ContainsFunc(now, defines) {
		now = append(now, c.elsewhere(n, defines)...)
	}
	found.Defined, found.Redefined = where(now, defines), lists.Find(now, defines).changed
	found.Standing = where(now, func(s sighting) bool { return s.medium == inCode })
	if first := lists.Find(now, defines).file; n.isFlag && first != "" && found.File == "" && found.Undefined == "" {
		isNamesake := func(s sighting) bool { return defines(s) && s.file != first && path.Ext(s.file) == path.Ext(first) }
		found.Namesake = where(c.elsewhere(n, isNamesake), isNamesake)
	}
}
