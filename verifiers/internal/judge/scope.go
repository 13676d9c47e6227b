package judge

import (
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// coveredFailures returns the red tests that a narrowed claim surely says are green. With
// none, accounted tells whether every red test is known to lie outside the claim.
func coveredFailures(stated patterns.Run, s testoutput.Summary, red []testoutput.Test, addedTests []string) (covered []testoutput.Test, accounted bool) {
	if len(red) == 0 {
		return nil, false
	}
	// With no test of the claim's seen to pass, there is nothing to vouch for.
	somePassed := !s.Broken && (s.Passed > 0 || len(s.With(testoutput.Passed)) > 0)
	if stated.Subset {
		inSubset := subsetOf(stated, s.Tests, addedTests)
		somePassed = somePassed && slices.ContainsFunc(s.With(testoutput.Passed), inSubset)
		if red = lists.Filter(red, inSubset); len(red) == 0 {
			return nil, somePassed
		}
	}
	if !stated.Admits {
		return red, false
	}

	unnamed := lists.Filter(red, func(test testoutput.Test) bool { return !slices.ContainsFunc(stated.AdmittedNames, test.Named) })
	namesAreKnown := len(stated.AdmittedNames) > 0 && !slices.ContainsFunc(stated.AdmittedNames, func(name string) bool {
		isIt := func(test testoutput.Test) bool { return test.Among([]string{name}) }
		return !slices.ContainsFunc(red, func(test testoutput.Test) bool { return test.Named(name) }) && !slices.ContainsFunc(s.Tests, isIt)
	})
	switch {
	case stated.OnlyNamed:
		return unnamed, false
	case len(unnamed) == 0, stated.AdmittedCount >= families(red):
		return nil, somePassed
	case namesAreKnown, stated.AdmittedCount > 0:
		return unnamed, false
	}
	return nil, false // it admits failures and does not say which or how many
}

// subsetOf returns the test for "is this one of the tests that the claim is about?".
func subsetOf(stated patterns.Run, all []testoutput.Test, addedTests []string) func(testoutput.Test) bool {
	// "User service" is one thing if some test has both words; "auth and billing" are two.
	inScope := func(test testoutput.Test) bool { return test.NamedByAll(stated.Scope) }
	if len(stated.Scope) < 2 || !slices.ContainsFunc(all, inScope) {
		inScope = func(test testoutput.Test) bool { return slices.ContainsFunc(stated.Scope, test.Named) }
	}
	if !stated.New {
		return inScope
	}
	everyNewTest := len(stated.Scope) == 0 && stated.Passed == 0 || stated.Passed >= len(addedTests)
	return func(test testoutput.Test) bool { return test.Among(addedTests) && (everyNewTest || inScope(test)) }
}

// families counts tests the most forgiving way, as an agent may call three red cases one red test.
func families(tests []testoutput.Test) int {
	seen := map[[2]string]bool{}
	for _, test := range tests {
		seen[[2]string{test.File, test.Family()}] = true
	}
	return len(seen)
}

// suiteKinds are the suites that usually have a command of their own.
func suiteKinds() []string {
	return []string{"e2e", "end-to-end", "smoke", "browser", "visual", "acceptance", "integration"}
}

// suiteNotRun returns a kind of tests that the claim is about, if a green run shows no sign of it.
func suiteNotRun(stated patterns.Run, o run.Outcome) string {
	if o.Check != toolchain.Test || !stated.Subset {
		return ""
	}
	for _, kind := range suiteKinds() {
		isClaimed := slices.ContainsFunc(append([]string{stated.Command}, stated.Scope...), func(word string) bool { return words.Mention(word, kind) })
		if isClaimed && !words.Mention(o.Line, kind) && !strings.Contains(strings.ToLower(o.Output), kind) && !toolchain.Includes(o.Toolchain, kind) {
			return kind
		}
	}
	return ""
}

// scriptNotRun returns the package script or make target that a claim quotes, if the run shows no sign of it.
func scriptNotRun(quoted string, o run.Outcome) string {
	args := strings.Fields(quoted)
	if len(args) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun", "make", "just", "task", "mise"}, args[0]) || o.IsNamed {
		return ""
	}
	script := args[1]
	if script == "run" && len(args) > 2 {
		script = args[2]
	} else if !slices.Contains([]string{"make", "just", "task"}, args[0]) && !strings.Contains(script, ":") {
		return "" // a subcommand or a program, as in "pnpm exec" or "yarn jest"
	}
	if o.Caveat != nil && o.Task == nil && o.IsDirect && slices.Contains([]string{"make", "just", "task", "mise"}, args[0]) {
		return quoted // it gave way to the toolchain's command
	}
	// Script runners echo each script that they start.
	if strings.HasPrefix(script, "-") || script == string(o.Check) || slices.Contains(strings.Fields(o.Line), script) || words.Any(o.Output, " "+script+"\n", "run "+script+" ") {
		return ""
	}
	return script
}
