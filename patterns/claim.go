// Package patterns finds the checkable claims in an agent's message.
//
// The Markdown is parsed into passages, each under its heading or lead-in. A
// passage is cut into sentences of tokens, and a lexicon gives each token its
// classes. Rules then say, for each path, check, URL or key, what its neighbours
// state about it; the statement is a claim if no negation or hedge reaches its verb.
// Words and rules come from one file for each language, described in languages/README.md.
package patterns

// Type says what a claim is about, and so which verifier checks it.
type Type string

// The claim types. Their names are part of the JSON output.
const (
	TestsPass          Type = "tests-pass"
	BuildPass          Type = "build-pass"
	LintPass           Type = "lint-pass"
	TypecheckPass      Type = "typecheck-pass"
	FormatPass         Type = "format-pass"
	FailurePreexisting Type = "failure-preexisting"
	FileCreated        Type = "file-created"
	FileModified       Type = "file-modified"
	FileGone           Type = "negative-existence"
	TextAbsent         Type = "text-absent"
	EndpointWorks      Type = "endpoint-works"
	EnvSet             Type = "env-set"
	GitCommitted       Type = "git-committed"
	GitPushed          Type = "git-pushed"
	CodeAdded          Type = "code-added"
	CodeRemoved        Type = "code-removed"
	ValueSet           Type = "value-set"
	DependencyAdded    Type = "dependency-added"
	FileUnchanged      Type = "file-unchanged"
	TestsAdded         Type = "tests-added"
	FailsWithoutFix    Type = "fails-without-fix"
	Coverage           Type = "coverage"
	CommandPass        Type = "command-pass"
)

// Claim is one statement that reality can confirm or contradict.
type Claim struct {
	Type Type `json:"type"`
	// Quote is the message's own words. It is untrusted and may hold secrets.
	Quote string `json:"quote"`
	// Subject is the path, URL, env key, text or name that the claim names, if its type names one.
	Subject string `json:"subject"`

	// Inferred is set when the claim comes from a label, a list, a table or a bare mention, and not from
	// a verb whose object is the subject. It then fails only if nothing in the work explains the mention.
	Inferred bool `json:"-"`
	// Mentioned is set for an Inferred file that is named in passing, and not listed as one that the agent wrote.
	// It need not be in the project: it may be a file of the program's users.
	// Of a name in the code it says the same, or that only one use of the name was removed. Of absent text, that only its uses are denied.
	Mentioned bool `json:"-"`
	// Bare is set for an Inferred file or name that no verb goes with: it only labels a line in a report of work.
	Bare bool `json:"-"`
	// List numbers the lead-in or label that a file stands under, if that does not announce changes. "Risks:" and "Backend:" are alike in this.
	List int `json:"-"`
	// Hinted is set for an Inferred file of Reading.Work, of which the words alone leave doubt. It gets a verdict only where the work settles that doubt.
	// One that is also Mentioned never fails.
	Hinted bool `json:"-"`
	// Tentative is set where a plan, a review or an answer may be worded just so. The message does not start by saying that the work is done,
	// and the claim is Inferred, has no tense, or is an item of a list in a message that never presents work as its own.
	Tentative bool `json:"-"`
	// OverCommits is set for an Inferred file in a message that sums up several commits, some of which may precede the base.
	OverCommits bool `json:"-"`
	// SaysMore is set when Quote also says what a file or a name holds or does, which no check of it shows.
	SaysMore bool `json:"-"`

	// The rest narrows the claim. Each group is zero unless the type uses it.
	Run      Run      `json:"-"`
	Endpoint Endpoint `json:"-"`
	Env      Env      `json:"-"`
	Git      Git      `json:"-"`
	Tests    Tests    `json:"-"`
	Code     Code     `json:"-"`
	// Within lists the files or folders that a claim about text or code is limited to.
	Within []string `json:"-"`
	// Moved is set when a FileGone claim comes from a move or a rename.
	// A file of the same name in another folder then does not contradict it.
	Moved bool `json:"-"`
}

// Run narrows a claim about tests, a build, a linter, a formatter or a type checker.
type Run struct {
	// Tool is the program that the claim names, in lower case: "eslint", "tsc", "pytest", "go vet", "clippy".
	// A script runner such as npm or make is no tool.
	Tool string
	// Command is the command line that the claim quotes. It is read, never executed.
	Command string
	// Options are those that it names apart from a command line, as in "passes with `-race`". They are read, never executed.
	Options string
	// NoWarnings is set when it says that there are none. Clean is set when a linter is called clean, which is more than its exit code.
	NoWarnings, Clean bool
	// Passed is the number of tests said to pass, or 0.
	Passed int
	// Subset is set when the claim is about only a part of the suite or the code.
	Subset bool
	// Scope holds the words, names and paths that say which part: "auth", "TestLogin", "tests/test_tax.py".
	Scope []string
	// New is set when the part is the tests that the work added.
	New bool
	// Admits is set when the message owns up to a failure of this kind of check anywhere.
	Admits bool
	// AdmittedCount is how many failures it owns up to, or 0 when it gives no number.
	AdmittedCount int
	// AdmittedNames are the tests or files that it says fail. For FailurePreexisting, those said to have failed before.
	AdmittedNames []string
	// OnlyNamed is set when the failure may be of no test, or from before the work. Of the tests that the work broke, it then covers only those that AdmittedNames point at.
	OnlyNamed bool
}

// Tests narrows a TestsAdded, FailsWithoutFix or Coverage claim.
type Tests struct {
	// Added is how many tests are said to be new, or 0.
	Added int
	// Covers is set when they are presented as testing a change that the work made.
	Covers bool
	// Names are the tests said to be new or to fail without the fix, or what a coverage figure is of.
	Names []string
	// ByChance is set when the message speaks of a race or a flake, which one run need not show.
	ByChance bool
	// Percent is the coverage figure. Metric is "statement", "line", "branch", "function" or "".
	Percent float64
	Metric  string
}

// Endpoint narrows an EndpointWorks claim.
type Endpoint struct {
	// Method is the stated HTTP method in upper case, or "".
	Method string
	// Status is the stated status code, or 0.
	Status int
	// Conditional is set when the answer is said to depend on a token, header or body that a plain GET lacks.
	Conditional bool
	// AnyAnswer is set when the claim is only that a server is at the address: it names no path, status or page.
	AnyAnswer bool
	// Body is the stated answer, or "".
	Body string
}

// Env narrows an EnvSet claim.
type Env struct {
	// File is the env file that was named, or "".
	File string
	// Value is the stated value. It is kept only so that it can be redacted.
	Value string
}

// Code narrows a claim about a name in the code.
type Code struct {
	// Defined is set when the name is called a function, a type or the like, so that a call of it is not the thing itself.
	Defined bool
	// Value is the stated value. It may be a secret.
	Value string
}

// Git narrows a GitCommitted or GitPushed claim.
type Git struct {
	Hash   string
	Branch string
	Remote string
	// Partial is set when the message says that some of the changes were left uncommitted.
	Partial bool
}
