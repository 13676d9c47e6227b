package judge

import (
	"errors"
	"io/fs"
	"testing"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

var (
	outside   = verdict.OutsideProject.Because("it is outside")
	sparseGap = &work.Gap{Kind: work.OutsideSparse, Path: "far/a.js"}
)

func at(paths ...string) inspect.Lookup {
	return inspect.Lookup{Path: "a.js", Matches: paths, Certain: len(paths) == 1}
}

func about(kind patterns.Type) func(inspect.Facts) Case {
	return func(facts inspect.Facts) Case {
		return Case{Claim: patterns.Claim{Type: kind, Subject: "a.js"}, Facts: facts}
	}
}

func TestFileCreated(t *testing.T) {
	type f = inspect.File
	created := about(patterns.FileCreated)
	decideAll(t, map[string]row{
		"a file":             {given: created(f{Lookup: at("a.js"), Size: 7}), want: holds, says: "(7 bytes)"},
		"a link":             {given: created(f{Lookup: at("a.js"), Type: fs.ModeSymlink}), want: holds, says: "a link"},
		"a folder":           {given: created(f{Lookup: at("a.js"), Type: fs.ModeDir}), want: holds, says: "a folder"},
		"empty and old":      {given: created(f{Lookup: at("a.js"), OlderThanWork: true}), want: holds, warns: []string{"file-empty", "file-older"}},
		"an empty marker":    {given: created(f{Lookup: at("pkg/__init__.py")}), want: holds},
		"missing":            {given: created(f{Lookup: at()}), want: fails(verdict.FileMissing)},
		"deleted":            {given: created(f{Lookup: at(), Removed: "a.js"}), want: fails(verdict.FileMissing)},
		"out of reach":       {given: created(f{Lookup: inspect.Lookup{Problem: outside}}), want: doubted(verdict.OutsideProject)},
		"one of several":     {given: created(f{Lookup: at("x/a.js", "y/a.js")}), want: doubted(verdict.UnclearSubject), says: "x/a.js, y/a.js"},
		"made, then removed": {given: created(f{Lookup: at()}), with: with(alsoSays(patterns.Claim{Type: patterns.FileGone, Subject: "./a.js"})), want: doubted(verdict.MayHaveChanged)},
		"only the author's":  {given: created(f{Lookup: at(), WouldBeIgnored: true}), want: doubted(verdict.OtherMachine)},
		"a pattern":          {given: created(f{Lookup: inspect.Lookup{Path: "src/*.js"}}), want: doubted(verdict.UnclearSubject), says: "pattern"},
		"not checked out":    {given: created(f{Lookup: inspect.Lookup{Gap: sparseGap}}), want: doubted(verdict.NotCheckedOut)},
		"a near miss":        {given: created(f{Lookup: at(), Similar: "A.js"}), want: doubted(verdict.UnclearSubject), says: "the work has A.js"},
		"made elsewhere":     {given: created(f{Lookup: at(), EditedElsewhere: "/other/a.js"}), want: doubted(verdict.OutsideProject), says: "/other/a.js"},
	})
}

func TestFileModified(t *testing.T) {
	type f = inspect.File
	modified, there := about(patterns.FileModified), at("a.js")
	decideAll(t, map[string]row{
		"it differs":            {given: modified(f{Lookup: there, Differs: true}), want: holds, says: "the base (b45e000)"},
		"it differs from HEAD":  {given: modified(f{Lookup: there, Differs: true}), with: with(noBase), want: holds, says: "from HEAD"},
		"it was removed":        {given: modified(f{Lookup: at(), Removed: "a.js"}), want: holds},
		"unchanged":             {given: modified(f{Lookup: there}), want: fails(verdict.NotChanged)},
		"changed and restored":  {given: modified(f{Lookup: there, Touched: true}), want: fails(verdict.NotChanged)},
		"missing":               {given: modified(f{Lookup: at()}), want: fails(verdict.FileMissing)},
		"outside git":           {given: modified(f{Lookup: there, Differs: true}), with: with(outsideGit), want: doubted(verdict.NoGit)},
		"ignored":               {given: modified(f{Lookup: there, Ignored: true}), want: doubted(verdict.NoTrace)},
		"unwatched":             {given: modified(f{Lookup: there, Unwatched: true}), want: doubted(verdict.NoTrace)},
		"with no base":          {given: modified(f{Lookup: there}), with: with(noBase), want: doubted(verdict.NoBase)},
		"an edit undone":        {given: modified(f{Lookup: there, AgentEdited: true}), want: doubted(verdict.MayHaveChanged)},
		"a namesake was edited": {given: modified(f{Lookup: there, EditedElsewhere: "/other/a.js"}), want: doubted(verdict.OutsideProject)},
		"a key was set in it":   {given: modified(f{Lookup: there}), with: with(alsoSays(patterns.Claim{Env: patterns.Env{File: "a.js"}}))},
	})
}

func TestFileGone(t *testing.T) {
	type f = inspect.File
	gone, there := about(patterns.FileGone), at("a.js")
	moved := gone(f{Lookup: at("lib/a.js"), Touched: true})
	moved.Moved = true
	decideAll(t, map[string]row{
		"it never was":        {given: gone(f{Lookup: at()}), want: holds, says: "does not exist"},
		"a namesake stays":    {given: gone(f{Lookup: at("x/a.js", "y/a.js"), Removed: "z/a.js"}), want: holds, says: "z/a.js is gone"},
		"an empty folder":     {given: gone(f{Lookup: there, Type: fs.ModeDir}), want: holds},
		"still there":         {given: gone(f{Lookup: there, Outright: true}), want: fails(verdict.StillThere)},
		"a folder with files": {given: gone(f{Lookup: there, Outright: true, Type: fs.ModeDir, Size: 1}), want: fails(verdict.StillThere)},
		"an ignored file":     {given: gone(f{Lookup: there, Outright: true, Ignored: true}), want: fails(verdict.StillThere)},
		"an edited namesake":  {given: gone(f{Lookup: at("lib/a.js"), Touched: true}), want: fails(verdict.StillThere)},
		"one of several":      {given: gone(f{Lookup: at("x/a.js", "y/a.js")}), want: doubted(verdict.UnclearSubject)},
		"not checked out":     {given: gone(f{Lookup: inspect.Lookup{Gap: sparseGap}}), want: doubted(verdict.NotCheckedOut)},
		"a pattern":           {given: gone(f{Lookup: inspect.Lookup{Path: "*.bak"}}), want: doubted(verdict.UnclearSubject)},
		"removed, then made":  {given: gone(f{Lookup: there}), with: with(alsoSays(patterns.Claim{Type: patterns.FileCreated, Subject: "a.js"})), want: doubted(verdict.MayHaveChanged)},
		"only untracked":      {given: gone(f{Lookup: there, Outright: true, Ignored: true, Touched: true}), want: doubted(verdict.NoTrace)},
		"a tool's folder":     {given: gone(f{Lookup: there, Outright: true, Ignored: true, Type: fs.ModeDir, Size: 2}), want: doubted(verdict.MayHaveChanged)},
		"a tool's namesake":   {given: gone(f{Lookup: at("dist/a.js"), Ignored: true}), want: doubted(verdict.MayHaveChanged)},
		"a new namesake":      {given: gone(f{Lookup: at("lib/a.js"), Touched: true, Untracked: true}), want: doubted(verdict.UnclearSubject)},
		"said to have moved":  {given: moved, want: doubted(verdict.UnclearSubject), says: "moved"},
	})
}

func TestAnInferredClaimFailsOnlyIfNothingExplainsIt(t *testing.T) {
	type f = inspect.File
	stated := func(kind patterns.Type, facts f) Case { return about(kind)(facts) }
	listed := func(kind patterns.Type, facts f) Case {
		c := stated(kind, facts)
		c.Inferred = true
		return c
	}
	mentioned := func(kind patterns.Type, facts f) Case {
		c := listed(kind, facts)
		c.Mentioned = true
		return c
	}
	bare := func(kind patterns.Type, facts f) Case {
		c := listed(kind, facts)
		c.Bare = true
		return c
	}
	beside := func(other Case) func(*Evidence) {
		other.Subject = "b.js"
		return func(e *Evidence) { e.Cases = append(e.Cases, other) }
	}
	const created, modified, gone = patterns.FileCreated, patterns.FileModified, patterns.FileGone
	there, nowhere := at("a.js"), at()
	decideAll(t, map[string]row{
		"it holds":                   {given: mentioned(modified, f{Lookup: there, Differs: true}), want: holds},
		"unchanged":                  {given: mentioned(modified, f{Lookup: there}), want: fails(verdict.NotChanged)},
		"unchanged, and named":       {given: listed(modified, f{Lookup: there, NamedIn: "b.js"}), want: doubted(verdict.NamedInWork), says: "lines of b.js"},
		"missing, and named":         {given: listed(created, f{Lookup: nowhere, NamedIn: "b.js"}), want: doubted(verdict.NamedInWork)},
		"still there, and named":     {given: listed(gone, f{Lookup: there, NamedIn: "b.js"}), want: doubted(verdict.NamedInWork)},
		"stated, and named":          {given: stated(modified, f{Lookup: there, NamedIn: "b.js"}), want: fails(verdict.NotChanged)},
		"still there":                {given: listed(gone, f{Lookup: there}), want: fails(verdict.StillThere)},
		"a part went":                {given: listed(gone, f{Lookup: there, LostLines: true}), want: doubted(verdict.PartRemoved)},
		"stated, and a part went":    {given: stated(gone, f{Lookup: there, LostLines: true}), want: fails(verdict.StillThere)},
		"never here, and mentioned":  {given: mentioned(modified, f{Lookup: nowhere}), want: doubted(verdict.NotInProject)},
		"never here, and listed":     {given: listed(modified, f{Lookup: nowhere}), want: fails(verdict.FileMissing)},
		"missing source, and named":  {given: mentioned(modified, f{Lookup: nowhere, NamedIn: "b.js", WouldBeSource: true}), want: fails(verdict.FileMissing)},
		"the one unchanged label":    {given: bare(modified, f{Lookup: there}), with: with(beside(bare(modified, f{Lookup: there, Differs: true}))), want: fails(verdict.NotChanged)},
		"two unchanged labels":       {given: bare(modified, f{Lookup: there}), with: with(beside(bare(modified, f{Lookup: there}))), want: doubted(verdict.OnlyListed)},
		"two unchanged, with verbs":  {given: listed(modified, f{Lookup: there}), with: with(beside(listed(modified, f{Lookup: there}))), want: fails(verdict.NotChanged)},
		"an old file among new ones": {given: bare(created, f{Lookup: there, OlderThanWork: true}), want: fails(verdict.NotChanged)},
		"at the base, and mentioned": {given: mentioned(created, f{Lookup: nowhere, Removed: "a.js"}), want: fails(verdict.FileMissing)},
	})
}

func TestASummaryMayCoverTheCommitsBeforeTheBase(t *testing.T) {
	entry := func(name, commit string) Case {
		c := about(patterns.FileModified)(inspect.File{Lookup: at(name), ChangedEarlier: commit})
		c.Subject, c.Inferred = name, true
		return c
	}
	overCommits := func(c Case) Case {
		c.OverCommits = true
		return c
	}
	beside := func(other Case) func(*Evidence) { return func(e *Evidence) { e.Cases = append(e.Cases, other) } }
	recent := entry("a.js", "3f2a9c1")
	decideAll(t, map[string]row{
		"the only such file":        {given: recent, want: fails(verdict.NotChanged)},
		"one of two":                {given: recent, with: with(beside(entry("b.js", "77e01bd"))), want: doubted(verdict.EarlierWork), says: "3f2a9c1"},
		"beside an old file":        {given: recent, with: with(beside(entry("b.js", ""))), want: fails(verdict.NotChanged)},
		"an old file beside it":     {given: entry("b.js", ""), with: with(beside(recent)), want: fails(verdict.NotChanged)},
		"several commits are meant": {given: overCommits(recent), want: doubted(verdict.EarlierWork)},
		"none of them changed it":   {given: overCommits(entry("a.js", "")), want: fails(verdict.NotChanged)},
		"the work changed no file":  {given: overCommits(recent), with: with(func(e *Evidence) { e.Unchanged = true }), want: fails(verdict.NotChanged)},
	})
}

func TestTheOtherFilesTellAListOfChangesFromASummary(t *testing.T) {
	type f = inspect.File
	entry := func(name string, facts f) Case {
		c := about(patterns.FileModified)(facts)
		c.Subject, c.Inferred = name, true
		return c
	}
	inPassing := func(name string, facts f) Case {
		c := entry(name, facts)
		c.Mentioned, c.Bare = true, true
		return c
	}
	label := func(name string, facts f) Case {
		c := entry(name, facts)
		c.Bare = true
		return c
	}
	changed := func(name string) Case { return entry(name, f{Lookup: at(name), Differs: true}) }
	unchanged := func(name string) Case { return entry(name, f{Lookup: at(name)}) }
	beside := func(others ...Case) func(*Evidence) {
		return func(e *Evidence) { e.Cases = append(e.Cases, others...) }
	}
	described := f{Lookup: at("lib/a.js"), DescribedIn: []string{"plan.md"}}
	imported, source := f{Lookup: at("lib/a.js"), NamedIn: "b.js"}, f{Lookup: at(), EndsAsSource: true}
	excused, accused := doubted(verdict.NamedInWork), fails(verdict.NotChanged)
	decideAll(t, map[string]row{
		"alone":                                 {given: entry("a.js", described), want: excused, says: "lines of plan.md"},
		"beside the document":                   {given: entry("a.js", described), with: with(beside(changed("plan.md"))), want: excused},
		"beside a change":                       {given: entry("a.js", described), with: with(beside(changed("b.js"))), want: accused},
		"spelled twice, beside a change":        {given: entry("a.js", described), with: with(beside(changed("b.js"), unchanged("lib/a.js"))), want: accused},
		"half of the others changed":            {given: entry("a.js", described), with: with(beside(changed("b.js"), unchanged("c.js"))), want: excused},
		"imported, beside a change":             {given: entry("a.js", imported), with: with(beside(changed("b.js"))), want: excused},
		"a name with no verb":                   {given: label("a.js", described), with: with(beside(changed("b.js"))), want: excused},
		"source with no verb":                   {given: label("a.js", f{Lookup: at("lib/a.js"), DescribedIn: []string{"plan.md"}, EndsAsSource: true}), with: with(beside(changed("b.js"))), want: accused},
		"a name in passing":                     {given: inPassing("a.js", described), with: with(beside(changed("b.js"))), want: excused},
		"a path that labels a line":             {given: inPassing("lib/a.js", described), with: with(beside(changed("b.js"))), want: accused},
		"missing, beside its like":              {given: inPassing("a.js", source), with: with(beside(changed("b.js"))), want: fails(verdict.FileMissing)},
		"missing, in another language":          {given: inPassing("a.py", source), with: with(beside(changed("b.js"))), want: doubted(verdict.NotInProject)},
		"missing and imported, beside its like": {given: entry("a.js", f{Lookup: at(), EndsAsSource: true, NamedIn: "b.js"}), with: with(beside(changed("b.js"))), want: fails(verdict.FileMissing)},
		"in another repository":                 {given: entry("kit/a.js", f{Lookup: at(), EndsAsSource: true, Foreign: true}), with: with(beside(changed("b.js"))), want: doubted(verdict.NotInProject)},
		"missing settings":                      {given: inPassing("a.toml", f{Lookup: at()}), with: with(beside(changed("b.toml"))), want: doubted(verdict.NotInProject)},
	})
}

func TestTextAbsent(t *testing.T) {
	type text = inspect.Text
	absent, some := about(patterns.TextAbsent), []string{"a.js:1"}
	lacksGit := func(e *Evidence) { e.Base = work.Base{LacksGit: true} }
	within := absent(text{Hits: some})
	within.Within = []string{"a.js"}
	decideAll(t, map[string]row{
		"nowhere":               {given: absent(text{Word: "old", Searched: 4}), want: holds, says: "`old` is in none of 4 files"},
		"a hit":                 {given: absent(text{Hits: some, Doubtful: some, Absent: some}), want: fails(verdict.StillThere)},
		"no git to say ignored": {given: absent(text{Hits: some}), with: with(lacksGit), want: doubted(verdict.NoGit)},
		"in the file it names":  {given: within, with: with(lacksGit), want: fails(verdict.StillThere)},
		"no search":             {given: absent(text{Problem: outside}), want: doubted(verdict.OutsideProject)},
		"where it may belong":   {given: absent(text{Doubtful: some, Searched: 1}), want: doubted(verdict.UnclearScope)},
		"files not checked out": {given: absent(text{Absent: some, Searched: 1}), want: doubted(verdict.NotCheckedOut)},
		"files it may not read": {given: absent(text{Forbidden: some, Searched: 1}), want: doubted(verdict.UnreadableFile)},
		"no files":              {given: absent(text{}), want: doubted(verdict.UnclearScope)},
	})
}

func TestEnvSet(t *testing.T) {
	type (
		env  = inspect.Env
		file = inspect.EnvFile
	)
	in := func(named string, facts env, files ...file) Case {
		facts.Files = files
		return Case{Claim: patterns.Claim{Type: patterns.EnvSet, Subject: "PORT", Env: patterns.Env{File: named}}, Facts: facts}
	}
	torn := file{Name: ".env", Err: errors.New("encrypted")}
	decideAll(t, map[string]row{
		"set":                       {given: in("", env{}, file{Name: "a/.env"}, file{Name: "b/.env", Set: true}), want: holds, says: "set in b/.env"},
		"set beside a torn file":    {given: in("", env{}, torn, file{Set: true}), want: holds},
		"with no value":             {given: in(".env", env{}, file{Set: true, Empty: true}), want: holds, warns: []string{"env-empty"}},
		"in the template it names":  {given: in(".env.example", env{}, file{Set: true, Empty: true, Template: true}), want: holds},
		"only in a template":        {given: in("", env{}, file{Set: true, Template: true}), want: holds, warns: []string{"env-template"}},
		"optional in a template":    {given: in(".env.example", env{}, file{Commented: true, Template: true}), want: holds, warns: []string{"env-commented"}},
		"in another kind of file":   {given: in("ci.yml", env{}, file{Name: "ci.yml", OtherKind: true, Set: true}), want: holds, says: "PORT is in ci.yml"},
		"not there":                 {given: in(".env", env{SetIn: "ci.yml"}, file{Name: ".env"}), want: fails(verdict.KeyMissing), says: "PORT is not in .env"},
		"not in any":                {given: in("", env{}, file{Commented: true, Template: true}), want: fails(verdict.KeyMissing), says: "commented out"},
		"no such file":              {given: in(".env", env{}), want: fails(verdict.FileMissing)},
		"no such template":          {given: in(".env.example", env{Shared: true}), with: with(pullRequest), want: fails(verdict.FileMissing)},
		"a file it cannot read":     {given: in("", env{}, torn, file{Commented: true}), want: doubted(verdict.UnreadableFile)},
		"a file outside":            {given: in("~/.env", env{Named: inspect.Lookup{Problem: outside}}), want: doubted(verdict.OutsideProject)},
		"a file not checked out":    {given: in(".env", env{Named: inspect.Lookup{Gap: sparseGap}}), want: doubted(verdict.NotCheckedOut)},
		"no env files":              {given: in("", env{}), want: doubted(verdict.NoTrace)},
		"the author's file":         {given: in(".env", env{}), with: with(pullRequest), want: doubted(verdict.OtherMachine)},
		"perhaps the author's file": {given: in("", env{}, file{}), with: with(pullRequest), want: doubted(verdict.OtherMachine)},
		"set by other means":        {given: in("", env{SetIn: "compose.yml"}, file{}), want: doubted(verdict.UnclearScope), says: "compose.yml"},
	})
}

func TestAnEndpointsBody(t *testing.T) {
	answered := func(stated, got string) Case {
		return Case{Claim: patterns.Claim{Type: patterns.EndpointWorks, Endpoint: patterns.Endpoint{Body: stated}}, Facts: inspect.Answer{Status: 200, Body: got}}
	}
	withToken := answered(`{"user":"ann"}`, `{"user":"guest"}`)
	withToken.Endpoint.Conditional = true
	wrong, unsure := fails(verdict.WrongBody), doubted(verdict.MayHaveChanged)
	decideAll(t, map[string]row{
		"as stated, with more":   {given: answered(`{"ok": true, "tags": ["a"], "id": "<id>"}`, `{"id":7,"tags":["b","a"],"ok":true,"uptime":3}`), want: holds, says: "stated body"},
		"another word":           {given: answered(`{"db":{"state":"up"}}`, `{"db":{"state":"hunter2"}}`), want: wrong, says: "but `state` in `db` in its body is not"},
		"another truth":          {given: answered(`{"age":1,"ok":true}`, `{"age":2,"ok":false}`), want: wrong, says: "`ok`"},
		"a missing key":          {given: answered(`{"db":"up"}`, `{"status":"ok"}`), want: wrong},
		"another number":         {given: answered(`{"count":3}`, `{"count":{}}`), want: unsure},
		"another time":           {given: answered(`{"at":"2024-05-01"}`, `{"at":"2024-05-02"}`), want: unsure},
		"a list that is empty":   {given: answered(`[{"id":1}]`, `[]`), want: unsure},
		"a list that is not":     {given: answered(`[]`, `[1]`), want: unsure},
		"a sketch that fits":     {given: answered(`{ status: 'ok', version }`, `{"version":2,"status":"ok"}`), want: holds},
		"a sketch that does not": {given: answered(`{ status: string }`, `{"status":"ok"}`), want: unsure},
		"plain text":             {given: answered(`pong`, "pong\n"), want: holds},
		"another request":        {given: withToken, want: unsure},
	})
}

func TestEndpoint(t *testing.T) {
	type said = patterns.Endpoint
	answered := func(status int, stated said) Case {
		return Case{Claim: patterns.Claim{Type: patterns.EndpointWorks, Endpoint: stated}, Facts: inspect.Answer{Status: status}}
	}
	decideAll(t, map[string]row{
		"a server with no root page": {given: answered(404, said{AnyAnswer: true}), want: holds, says: "a server is at"},
		"a server that is broken":    {given: answered(500, said{AnyAnswer: true}), want: fails(verdict.WrongStatus)},
		"it works":                   {given: answered(399, said{}), want: holds},
		"the stated error":           {given: answered(404, said{Status: 404}), want: holds},
		"an error":                   {given: answered(400, said{}), want: fails(verdict.WrongStatus)},
		"another status":             {given: answered(401, said{Status: 200}), want: fails(verdict.WrongStatus), says: "401, not 200"},
		"GET is not allowed":         {given: answered(405, said{Method: "GET"}), want: fails(verdict.WrongStatus)},
		"it needs a token":           {given: answered(401, said{Status: 200, Conditional: true}), want: doubted(verdict.OtherRequest)},
		"it needs a login":           {given: answered(403, said{}), want: doubted(verdict.OtherRequest)},
		"another method":             {given: answered(405, said{}), want: doubted(verdict.OtherRequest)},
		"it creates":                 {given: answered(200, said{Status: 201}), want: doubted(verdict.OtherRequest)},
		"a redirect":                 {given: answered(302, said{Status: 200}), want: doubted(verdict.OtherRequest)},
		"nothing was sent":           {given: answered(0, said{}), want: doubted(verdict.OtherMachine)},
		"nothing came back":          {given: Case{Facts: inspect.Answer{Problem: verdict.NotListening.Because("no server")}}, want: doubted(verdict.NotListening)},
	})
}

func TestCommitted(t *testing.T) {
	type (
		said    = patterns.Git
		history = inspect.History
	)
	claim := func(stated said, newest string, h history) Case {
		return Case{Claim: patterns.Claim{Type: patterns.GitCommitted, Git: stated}, Facts: inspect.Commit{History: h, Newest: newest, OnBranch: stated.Branch == "main"}}
	}
	stayed, some := func(e *Evidence) { e.Base.Head = baseCommit }, []string{"a.js"}
	decideAll(t, map[string]row{
		"a commit":                  {given: claim(said{Branch: "main"}, headCommit, history{}), want: holds, says: "c0ffee0 was committed"},
		"the one it names":          {given: claim(said{}, headCommit, history{Named: "1234567890"}), want: holds, says: "1234567 was committed"},
		"with all that can warn":    {given: claim(said{Partial: true, Branch: "dev"}, headCommit, history{Uncommitted: some, Untracked: some}), want: holds, warns: []string{"changes-uncommitted", "files-uncommitted", "other-branch"}},
		"on the author's branch":    {given: claim(said{Branch: "dev"}, headCommit, history{}), with: with(pullRequest), want: holds},
		"no commit":                 {given: claim(said{}, "", history{}), with: with(stayed), want: fails(verdict.NotCommitted)},
		"an old one, and work left": {given: claim(said{}, "", history{Named: baseCommit, Untracked: some}), with: with(stayed), want: fails(verdict.NotCommitted)},
		"an empty repository":       {given: claim(said{}, "", history{}), with: with(noCommitYet), want: fails(verdict.NotCommitted), says: "has no commits"},
		"an invented hash":          {given: claim(said{Hash: "abc1234"}, headCommit, history{NamedIsMissing: true}), want: fails(verdict.NotCommitted), says: "abc1234"},
		"a change left out":         {given: claim(said{}, headCommit, history{Uncommitted: some}), want: fails(verdict.NotCommitted), says: "a.js"},
		"changed after checkout":    {given: claim(said{}, headCommit, history{Uncommitted: some}), with: with(func(e *Evidence) { e.CheckedOut = true }), want: doubted(verdict.MayHaveChanged)},
		"outside git":               {given: claim(said{}, "", history{}), with: with(outsideGit), want: doubted(verdict.NoGit)},
		"a rebased hash":            {given: claim(said{}, headCommit, history{NamedIsMissing: true}), with: with(pullRequest), want: doubted(verdict.OtherMachine)},
		"a submodule's hash":        {given: claim(said{}, headCommit, history{NamedIsMissing: true, SubmoduleChanged: true}), want: doubted(verdict.OutsideProject)},
		"perhaps in a submodule":    {given: claim(said{}, "", history{SubmoduleChanged: true}), with: with(stayed), want: doubted(verdict.OutsideProject)},
		"with no base":              {given: claim(said{}, "", history{}), with: with(noBase), want: doubted(verdict.NoBase)},
		"HEAD only moved":           {given: claim(said{}, "", history{}), want: doubted(verdict.NoBase), says: "HEAD moved"},
		"an old one":                {given: claim(said{}, "", history{Named: baseCommit}), with: with(stayed), want: doubted(verdict.UnclearSubject)},
	})
}

func TestPushed(t *testing.T) {
	type (
		said = patterns.Git
		push = inspect.Push
	)
	claim := func(stated said, facts push) Case {
		return Case{Claim: patterns.Claim{Type: patterns.GitPushed, Git: stated}, Facts: facts}
	}
	refs, origin := []string{"fork/fix", "origin/fix"}, []string{"origin"}
	decideAll(t, map[string]row{
		"on a remote":        {given: claim(said{Remote: "origin", Branch: "fix"}, push{Commit: headCommit, Refs: refs}), want: holds, says: "c0ffee0 is on origin/fix"},
		"on none":            {given: claim(said{}, push{Remotes: origin, Remote: "origin"}), want: fails(verdict.NotPushed)},
		"an invented hash":   {given: claim(said{}, push{History: inspect.History{NamedIsMissing: true}}), want: fails(verdict.NotPushed)},
		"a pull request":     {given: claim(said{}, push{}), with: with(pullRequest), want: doubted(verdict.OtherMachine)},
		"none of the work":   {given: claim(said{}, push{Commit: baseCommit, Refs: refs, History: inspect.History{Uncommitted: []string{"a.js"}}}), want: doubted(verdict.NotCommitted)},
		"another branch":     {given: claim(said{Branch: "main"}, push{Refs: refs}), want: doubted(verdict.NoTrace), says: "shows it on main"},
		"no remote":          {given: claim(said{}, push{}), want: doubted(verdict.NoTrace), says: "has no remote"},
		"an unknown remote":  {given: claim(said{}, push{Remotes: origin, Remote: "prod"}), want: doubted(verdict.NoTrace), says: "prod is no remote"},
		"a narrow refspec":   {given: claim(said{}, push{Remotes: origin, NotTracking: "origin"}), want: doubted(verdict.NoTrace), says: "set-branches origin"},
		"merged and removed": {given: claim(said{}, push{Remotes: origin, BranchGone: true}), want: doubted(verdict.NoTrace), says: "after a merge"},
	})
}
