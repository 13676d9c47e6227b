package judge

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func says(claim patterns.Claim) func(inspect.Facts) Case {
	return func(facts inspect.Facts) Case { return Case{Claim: claim, Facts: facts} }
}

func alsoLists(c inspect.Code) setting {
	return func(e *Evidence) {
		e.Cases = append(e.Cases, Case{Claim: patterns.Claim{Type: patterns.CodeAdded, Subject: "other"}, Facts: c})
	}
}

func TestCodeAdded(t *testing.T) {
	type c = inspect.Code
	added := says(patterns.Claim{Type: patterns.CodeAdded, Subject: "pad"})
	function := says(patterns.Claim{Type: patterns.CodeAdded, Subject: "pad", Code: patterns.Code{Defined: true}})
	inferred := says(patterns.Claim{Type: patterns.CodeAdded, Subject: "pad", Inferred: true, Code: patterns.Code{Defined: true}})
	mention := says(patterns.Claim{Type: patterns.CodeAdded, Subject: "pad", Inferred: true, Mentioned: true})
	label := says(patterns.Claim{Type: patterns.CodeAdded, Subject: "pad", Inferred: true, Bare: true})
	missing, fresh := fails(verdict.NameMissing), c{Gained: "a.js:2", IsNew: true}
	decideAll(t, map[string]row{
		"in added code":           {given: added(fresh), want: holds, says: "a.js:2"},
		"nowhere":                 {given: added(c{}), want: missing, says: "the project"},
		"not in the named file":   {given: added(c{File: "a.js"}), want: missing, says: "in a.js"},
		"in another file":         {given: added(c{File: "a.js", Outside: "b.js:1"}), want: doubted(verdict.OtherPlace)},
		"there before":            {given: added(c{Standing: "a.js:1"}), want: doubted(verdict.AlreadyThere)},
		"there, with no base":     {given: added(c{Standing: "a.js:1"}), with: with(noBase), want: holds},
		"only called":             {given: function(c{Used: "a.js:1"}), want: doubted(verdict.OnlyUsed)},
		"spelled otherwise":       {given: added(c{Similar: "a.js"}), want: doubted(verdict.UnclearSubject)},
		"out of sight":            {given: added(c{OutOfSight: outside}), want: doubted(verdict.OutsideProject)},
		"out of reach":            {given: added(c{Problem: outside}), want: doubted(verdict.OutsideProject)},
		"in a document":           {given: function(c{Prose: "a.md:1"}), want: doubted(verdict.NotInCode)},
		"a word in a comment":     {given: added(c{Comment: "a.js:1"}), want: doubted(verdict.NotInCode)},
		"a function in a comment": {given: function(c{Comment: "a.js:1"}), want: missing},
		"only in lost lines":      {given: added(c{Lost: "a.js"}), want: doubted(verdict.NamedInWork)},
		"inferred, nowhere":       {given: inferred(c{}), want: missing},
		"inferred, in a comment":  {given: inferred(c{Comment: "a.js:1"}), want: doubted(verdict.NamedInWork)},
		"a new name in passing":   {given: mention(fresh), want: holds},
		"an old name in passing":  {given: mention(c{Gained: "a.js:2"})},
		"a mention of nothing":    {given: mention(c{}), want: missing},
		"a mention with no work":  {given: mention(c{}), with: with(func(e *Evidence) { e.Unchanged = true })},
		"mentions of other code":  {given: mention(c{}), with: with(alsoLists(c{})), want: doubted(verdict.OnlyListed)},
		"a label among new names": {given: label(c{}), with: with(alsoLists(fresh)), want: missing},
		"a label among old names": {given: label(c{}), with: with(alsoLists(c{Standing: "a.js:1"})), want: doubted(verdict.OnlyListed)},
	})
}

func TestANameBelongsToTheFileBeforeIt(t *testing.T) {
	file := func(facts inspect.File) Case {
		return Case{Claim: patterns.Claim{Type: patterns.FileModified, Subject: "kit/a.js", Inferred: true}, Facts: facts}
	}
	name := Case{Claim: patterns.Claim{Type: patterns.CodeAdded, Subject: "pad"}, Facts: inspect.Code{}}
	away, here := file(inspect.File{Foreign: true}), file(inspect.File{Lookup: at("a.js"), Differs: true})
	for title, test := range map[string]struct {
		cases []Case
		want  verdict.Code
	}{
		"in another repository": {[]Case{away, name}, verdict.OutsideProject},
		"above the project":     {[]Case{file(inspect.File{Lookup: inspect.Lookup{Problem: outside}}), name}, verdict.OutsideProject},
		"back in the project":   {[]Case{away, here, name}, verdict.NameMissing},
		"before any file":       {[]Case{name, away}, verdict.NameMissing},
	} {
		j := judge{Evidence: Evidence{Cases: test.cases}}
		if got := j.decide(name); got.Cause != test.want {
			t.Errorf("%s: got %q, want the cause %s", title, got.Evidence, test.want)
		}
	}
}

func TestCodeRemoved(t *testing.T) {
	type c = inspect.Code
	removed := says(patterns.Claim{Type: patterns.CodeRemoved, Subject: "pad"})
	function := says(patterns.Claim{Type: patterns.CodeRemoved, Subject: "pad", Code: patterns.Code{Defined: true}})
	use := says(patterns.Claim{Type: patterns.CodeRemoved, Subject: "pad", Inferred: true, Mentioned: true})
	stays, lostCall := c{Standing: "a.js:1", Defined: "a.js:1"}, c{Standing: "a.js:1", Defined: "a.js:1", Lost: "b.js"}
	decideAll(t, map[string]row{
		"the definition went":    {given: function(c{Undefined: "a.js", Standing: "b.js:1"}), want: holds},
		"every line went":        {given: function(c{Lost: "a.js"}), want: holds},
		"it is nowhere":          {given: removed(c{}), want: holds},
		"it stays":               {given: removed(stays), want: fails(verdict.StillThere), says: "a.js:1"},
		"it stays, with no base": {given: removed(stays), with: with(noBase), want: doubted(verdict.NoBase)},
		"only a call went":       {given: function(lostCall), want: fails(verdict.StillThere)},
		"a call that only moved": {given: named("pool.Clear", removed(stays)), want: doubted(verdict.OnlyUsed)},
		"a type's method stays":  {given: named("Pool.Clear", removed(stays)), want: fails(verdict.StillThere)},
		"a call may be meant":    {given: removed(lostCall), want: doubted(verdict.PartRemoved)},
		"a call was meant":       {given: use(lostCall), want: holds},
		"no call went":           {given: use(stays), want: doubted(verdict.NoTrace)},
		"a library's, used less": {given: removed(c{Lost: "a.js", Standing: "b.js:1"}), want: holds},
		"no definition is known": {given: function(c{Standing: "a.js:1"}), want: doubted(verdict.OnlyUsed)},
		"other commands have it": {given: function(c{Standing: "a.js:1", Defined: "a.js:1", Namesake: "b.js:1"}), want: doubted(verdict.OtherPlace), says: "b.js:1"},
		"it moved":               {given: function(c{Standing: "b.js:1", Defined: "b.js:1", Redefined: true}), want: doubted(verdict.OtherPlace)},
	})
}

func TestValueSet(t *testing.T) {
	set := func(said, found string) Case {
		claim := patterns.Claim{Type: patterns.ValueSet, Subject: "LIMIT", Code: patterns.Code{Value: said}}
		return Case{Claim: claim, Facts: inspect.Value{Settings: []inspect.Setting{{Place: "a.js:1", Literal: found}}}}
	}
	step, written, unset := set("5", "7"), set("5", "7"), set("5", "")
	step.Inferred, unset.Facts = true, inspect.Value{}
	written.Facts = inspect.Value{Settings: []inspect.Setting{{Literal: "7"}}, Written: "b.js"}
	wrong, unclear := fails(verdict.WrongValue), doubted(verdict.UnclearValue)
	decideAll(t, map[string]row{
		"the same number":         {given: set("10,000", "10_000L"), want: holds},
		"the same version":        {given: set("2.1", "^2.1.4"), want: holds},
		"perhaps a later version": {given: set("1.10", "1.1"), want: unclear},
		"the same word":           {given: set("true", "True"), want: holds},
		"another number":          {given: set("500", "50"), want: wrong},
		"another word":            {given: set("true", "false"), want: wrong},
		"another unit":            {given: set("30", "30000"), want: unclear},
		"an expression":           {given: set("30", ""), want: unclear},
		"perhaps a step":          {given: step, want: unclear},
		"written elsewhere":       {given: written, want: unclear},
		"never given a value":     {given: unset, want: doubted(verdict.UnclearSubject)},
	})
}

func TestDependencyAdded(t *testing.T) {
	type d = inspect.Dependency
	added, mod := says(patterns.Claim{Type: patterns.DependencyAdded, Subject: "uuid"}), []string{"go.mod"}
	decideAll(t, map[string]row{
		"declared":           {given: added(d{Manifests: mod, Gained: "go.mod"}), want: holds},
		"declared before":    {given: added(d{Manifests: mod, Standing: "go.mod"}), want: doubted(verdict.AlreadyThere)},
		"with no base":       {given: added(d{Manifests: mod, Standing: "go.mod"}), with: with(noBase), want: holds},
		"not declared":       {given: added(d{Manifests: mod}), want: fails(verdict.NotDeclared), says: "go.mod"},
		"by another name":    {given: added(d{Manifests: mod, Similar: "go.mod"}), want: doubted(verdict.UnclearSubject)},
		"in another project": {given: added(d{Manifests: mod, OutOfSight: outside}), want: doubted(verdict.OutsideProject)},
		"no known manifest":  {given: added(d{}), want: doubted(verdict.UnclearScope)},
	})
}

func TestFileUnchanged(t *testing.T) {
	type u = inspect.Unchanged
	file, tests, one := about(patterns.FileUnchanged), says(patterns.Claim{Type: patterns.FileUnchanged}), []string{"a.js"}
	decideAll(t, map[string]row{
		"as at the base":     {given: file(u{Lookup: at("a.js")}), want: holds},
		"changed":            {given: file(u{Lookup: at("a.js"), Changed: one}), want: fails(verdict.WasChanged)},
		"in an earlier turn": {given: file(u{Lookup: at("a.js"), Earlier: one}), want: holds},
		"untracked":          {given: file(u{Lookup: at("a.js"), Unsure: one}), want: doubted(verdict.NoTrace)},
		"ignored":            {given: file(u{Lookup: at("a.js"), Unseen: true}), want: doubted(verdict.NoTrace)},
		"no such file":       {given: file(u{}), want: doubted(verdict.UnclearSubject)},
		"with no base":       {given: file(u{Lookup: at("a.js")}), with: with(noBase), want: doubted(verdict.NoBase)},
		"outside git":        {given: tests(u{}), with: with(outsideGit), want: doubted(verdict.NoGit)},
		"no test changed":    {given: tests(u{}), want: holds},
		"a test changed":     {given: tests(u{Changed: one}), want: fails(verdict.WasChanged)},
		"a test may be off":  {given: tests(u{Unsure: one}), want: doubted(verdict.UnclearScope)},
	})
}

func named(subject string, c Case) Case {
	c.Subject = subject
	return c
}
