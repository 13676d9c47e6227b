package gate

import "github.com/nuhuh-dev/nuhuh/patterns"

// storedClaim is a claim in the turn state, with the fields that it keeps out of its own JSON.
// The tags are the file format. A change to a group in patterns stops the conversions below from compiling.
type storedClaim struct {
	Type     patterns.Type  `json:"type"`
	Quote    string         `json:"quote"`
	Subject  string         `json:"subject"`
	Run      storedRun      `json:"run,omitzero"`
	Endpoint storedEndpoint `json:"endpoint,omitzero"`
	Env      storedEnv      `json:"env,omitzero"`
	Git      storedGit      `json:"git,omitzero"`
	Code     storedCode     `json:"code,omitzero"`
	Within   []string       `json:"within,omitempty"`
	Moved    bool           `json:"moved,omitempty"`
	List     int            `json:"list,omitempty"`

	Inferred    bool `json:"inferred,omitempty"`
	Mentioned   bool `json:"mentioned,omitempty"`
	Bare        bool `json:"bare,omitempty"`
	Hinted      bool `json:"hinted,omitempty"`
	Tentative   bool `json:"tentative,omitempty"`
	SaysMore    bool `json:"saysMore,omitempty"`
	OverCommits bool `json:"overCommits,omitempty"`

	Tests storedTests `json:"tests,omitzero"`
}

type storedRun struct {
	Tool          string   `json:"Tool"`
	Command       string   `json:"Command"`
	Options       string   `json:"Options,omitempty"`
	NoWarnings    bool     `json:"NoWarnings,omitempty"`
	Clean         bool     `json:"Clean,omitempty"`
	Passed        int      `json:"Passed"`
	Subset        bool     `json:"Subset"`
	Scope         []string `json:"Scope"`
	New           bool     `json:"New"`
	Admits        bool     `json:"Admits"`
	AdmittedCount int      `json:"AdmittedCount"`
	AdmittedNames []string `json:"AdmittedNames"`
	OnlyNamed     bool     `json:"OnlyNamed,omitempty"`
}

type storedTests struct {
	Added    int      `json:"Added,omitempty"`
	Covers   bool     `json:"Covers,omitempty"`
	Names    []string `json:"Names"`
	ByChance bool     `json:"ByChance,omitempty"`
	Percent  float64  `json:"Percent"`
	Metric   string   `json:"Metric,omitempty"`
}

type storedEndpoint struct {
	Method      string `json:"Method"`
	Status      int    `json:"Status"`
	Conditional bool   `json:"Conditional"`
	AnyAnswer   bool   `json:"AnyAnswer,omitempty"`
	Body        string `json:"Body,omitempty"`
}

type storedEnv struct {
	File  string `json:"File"`
	Value string `json:"Value"`
}

type storedCode struct {
	Defined bool   `json:"Defined"`
	Value   string `json:"Value"`
}

type storedGit struct {
	Hash    string `json:"Hash"`
	Branch  string `json:"Branch"`
	Remote  string `json:"Remote"`
	Partial bool   `json:"Partial"`
}

func store(c patterns.Claim) storedClaim {
	return storedClaim{c.Type, c.Quote, c.Subject, storedRun(c.Run), storedEndpoint(c.Endpoint), storedEnv(c.Env), storedGit(c.Git), storedCode(c.Code), c.Within, c.Moved, c.List, c.Inferred, c.Mentioned, c.Bare, c.Hinted, c.Tentative, c.SaysMore, c.OverCommits, storedTests(c.Tests)}
}

func (c storedClaim) claim() patterns.Claim {
	return patterns.Claim{
		Type: c.Type, Quote: c.Quote, Subject: c.Subject, Within: c.Within, Moved: c.Moved, List: c.List, Inferred: c.Inferred, Mentioned: c.Mentioned, Bare: c.Bare, Hinted: c.Hinted, Tentative: c.Tentative, SaysMore: c.SaysMore, OverCommits: c.OverCommits,
		Run: patterns.Run(c.Run), Endpoint: patterns.Endpoint(c.Endpoint), Env: patterns.Env(c.Env), Git: patterns.Git(c.Git), Code: patterns.Code(c.Code),
		Tests: patterns.Tests(c.Tests),
	}
}
