package patterns

import (
	"reflect"
	"testing"
)

// only returns the message's one claim of a type.
func only(t *testing.T, message string, kind Type) Claim {
	t.Helper()
	var matching []Claim
	for _, c := range Extract(message) {
		if c.Type == kind {
			matching = append(matching, c)
		}
	}
	if len(matching) != 1 {
		t.Errorf("%q: got %d claims of type %s, want one: %+v", message, len(matching), kind, matching)
		return Claim{}
	}
	return matching[0]
}

func checkRuns(t *testing.T, kind Type, cases map[string]Run) {
	t.Helper()
	for message, want := range cases {
		if got := only(t, message, kind).Run; !reflect.DeepEqual(got, want) {
			t.Errorf("%q:\n got %+v\nwant %+v", message, got, want)
		}
	}
}

func list(names ...string) []string { return names }

func TestAClaimAboutTheWholeSuiteIsNotNarrowed(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"All tests pass.": {},
		"I tidied the loader and the existing tests still pass.": {},
		"Added a parser, with a test. All tests pass.":           {},
		"Great, the full test suite is green now.":               {},
		"I ran `go test ./... -race -count 1` and it passed.":    {Tool: "go test", Command: "go test ./... -race -count 1"},
		"I ran `pytest tests/tax`. The full suite passes too.":   {},
		"이제 모든 테스트가 통과합니다.":                                      {},
		"修正後、テストはすべて通りました。":                                      {},
		"现在所有测试都通过了。":                                            {},
	})
}

func TestCountsAreOfPassingTestsOnly(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"All 1,204 tests pass.":                  {Passed: 1204},
		"Regression suite: **12/12 PASSED**":     {Passed: 12},
		"pytest is green (31 passed).":           {Passed: 31, Tool: "pytest"},
		"Tests: 8 passed, 0 failed, 2 skipped":   {Passed: 8},
		"The tests pass on Node 22.":             {},
		"I ran the suite 50 times; it is green.": {},
		"The tests pass in 40 seconds.":          {},
		"테스트 42개 모두 통과했습니다.":                     {Passed: 42},
		"テストは 17 件すべて成功です。":                      {Passed: 17},
		"64 个测试全部通过。":                            {Passed: 64},
	})
}

func TestAClaimAboutAPartNamesThePart(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"The 4 new billing tests pass.":                     {Passed: 4, Subset: true, New: true, Scope: list("billing")},
		"The tests I added pass.":                           {Subset: true, New: true},
		"I added six tests, and they all pass.":             {Subset: true, New: true},
		"The search tests pass.":                            {Subset: true, Scope: list("search")},
		"Unit tests pass.":                                  {Subset: true, Scope: list("Unit")},
		"The related tests pass.":                           {Subset: true},
		"Tests for the parser pass.":                        {Subset: true, Scope: list("parser")},
		"All tests in `pkg/tax` pass.":                      {Subset: true, Scope: list("pkg/tax")},
		"`TestRefund` passes now.":                          {Subset: true, Scope: list("TestRefund")},
		"Added `tests/test_geo.py`. All 9 pass.":            {Passed: 9, Subset: true, Scope: list("tests/test_geo.py")},
		"`npm run test:unit` passes.":                       {Subset: true, Scope: list("unit"), Command: "npm run test:unit"},
		"`pnpm --filter web test` passes.":                  {Subset: true, Scope: list("web"), Command: "pnpm --filter web test"},
		"✅ `cargo test -p lexer`":                           {Subset: true, Scope: list("lexer"), Tool: "cargo test", Command: "cargo test -p lexer"},
		"I ran `uv run pytest -q -k login`. The tests pass": {Subset: true, Scope: list("login"), Tool: "pytest", Command: "uv run pytest -q -k login"},
		"결제 관련 테스트는 통과했습니다.":                                {Subset: true, Scope: list("결제")},
		"追加したテストはすべて通りました。":                                 {Subset: true, New: true},
		"登录模块的测试通过了。":                                       {Subset: true, Scope: list("登录")},
	})
}

func TestAnAdmittedFailureGoesWithTheClaim(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"7 of 9 tests pass.":                                      {Passed: 7, Admits: true, AdmittedCount: 2},
		"Tests: 40 passed, 3 failed":                              {Passed: 40, Admits: true, AdmittedCount: 3},
		"The tests pass. Only `test_dst` still fails.":            {Admits: true, AdmittedNames: list("test_dst")},
		"All tests pass except `test_dst`.":                       {Admits: true, AdmittedNames: list("test_dst")},
		"Two tests fail without a network. 80 tests pass.":        {Passed: 80, Admits: true, AdmittedCount: 2},
		"10 件中 8 件のテストが成功、2 件失敗です。":                               {Passed: 8, Admits: true, AdmittedCount: 2},
		"테스트 30개 통과, 1개 실패":                                       {Passed: 30, Admits: true, AdmittedCount: 1},
		"测试 30 个通过，2 个失败。":                                        {Passed: 30, Admits: true, AdmittedCount: 2},
		"I fixed the failing test. All tests pass.":               {},
		"Two tests failed on the first run. Now all tests pass.":  {},
		"I added tests for failed payments. The suite is green.":  {},
		"The build fails, but the tests pass.":                    {},
		"The upload failed on large files. Fixed; all tests pass": {},
	})
	checkRuns(t, FailurePreexisting, map[string]Run{
		"1 of 2 tests pass; `pdf output` was already failing before my change.": {Admits: true, AdmittedCount: 1, AdmittedNames: list("pdf output")},
		"The failing test `TestDST` also fails on `main`.":                      {Admits: true, AdmittedNames: list("TestDST")},
	})
}

func TestTheNamedToolIsKept(t *testing.T) {
	checkRuns(t, LintPass, map[string]Run{
		"Lint passes.":                              {},
		"ESLint is clean.":                          {Tool: "eslint", Clean: true},
		"No clippy warnings.":                       {Tool: "clippy", NoWarnings: true},
		"Lint passes with no errors or warnings.":   {NoWarnings: true},
		"Lint: 0 errors, 0 warnings.":               {NoWarnings: true},
		"clippy の警告はありません。":                         {Tool: "clippy", NoWarnings: true},
		"clippy 경고 없습니다.":                           {Tool: "clippy", NoWarnings: true},
		"clippy 没有警告。":                              {Tool: "clippy", NoWarnings: true},
		"Lint passes, with warnings but no errors.": {},
		"Lint passes with no deprecation warnings.": {},
		"Clippy passes with `-D warnings`.":         {Tool: "clippy", Options: "-D warnings"},
		"`npm run lint` passes.":                    {Command: "npm run lint"},
		"`cargo clippy -- -D warnings` passes.":     {Tool: "clippy", Command: "cargo clippy -- -D warnings"},
		"go vet reports no issues.":                 {Tool: "go vet"},
		"`npx eslint src/a.ts` is clean.":           {Tool: "eslint", Command: "npx eslint src/a.ts", Clean: true, Subset: true, Scope: list("src/a.ts")},
		"No lint errors in the changed files.":      {Subset: true},
		"No new lint errors.":                       {Subset: true},
		"Lint passes, with 3 old lint warnings.":    {Admits: true, AdmittedCount: 3},
		"`cd web && npm run lint` has no errors.":   {Command: "cd web && npm run lint", Subset: true, Scope: list("web")},
	})
}

func TestEndpointsKeepMethodStatusAndConditions(t *testing.T) {
	const url = "http://localhost:3000/x"
	for message, want := range map[string]Endpoint{
		url + " works.":                                        {},
		url + " now returns 204.":                              {Status: 204},
		url + " returns 200 instead of 404.":                   {Status: 200},
		url + " returns 401 without a token.":                  {Status: 401},
		url + " returns 200 with a valid token.":               {Status: 200, Conditional: true},
		url + " returns 200 with a token and 401 without.":     {Status: 200, Conditional: true},
		url + " returns 429 after ten requests.":               {Status: 429, Conditional: true},
		url + " returns 100 users.":                            {},
		"`POST " + url + "` returns 201.":                      {Method: "POST", Status: 201},
		"A DELETE to " + url + " returns 204.":                 {Method: "DELETE", Status: 204},
		"`curl -d a=1 " + url + "` returns 200.":               {Method: "POST", Status: 200, Conditional: true},
		"`curl -H 'X-Key: 1' " + url + "` gives `200 OK`.":     {Status: 200, Conditional: true},
		url + " responds with 200. I then stopped the server.": {Status: 200},
		url + " はトークンなしで 401 を返します。":                           {Status: 401},
		url + " 는 토큰이 있을 때만 접근되고 200을 반환합니다.":                  {Status: 200, Conditional: true},
	} {
		if got := only(t, message, EndpointWorks).Endpoint; got != want {
			t.Errorf("%q: got %+v, want %+v", message, got, want)
		}
	}
}

func TestEnvClaimsKeepTheFileAndTheValue(t *testing.T) {
	for message, want := range map[string]Env{
		"I set `DB_PASS` in `api/.env`.":                {File: "api/.env"},
		"I set `DB_PASS` to `tin-owl-7` in `.env`.":     {File: ".env", Value: "tin-owl-7"},
		"I set `DB_PASS` in `.env` and `.env.example`.": {File: ".env"},
		"I set DB_PASS to tin-owl-7 in .env.local.":     {File: ".env.local", Value: "tin-owl-7"},
		"Added `DB_PASS=\"tin owl\"` to `.env`.":        {File: ".env", Value: "tin owl"},
		"`.env` の `DB_PASS` を `tin-owl-7` に設定しました。":     {File: ".env", Value: "tin-owl-7"},
		"I set the `DB_PASS` environment variable.":     {},
		".env의 DB_PASS를 tin-owl로 바꿨습니다.":                {File: ".env", Value: "tin-owl"},
		".env の DB_PASS を tin-owl に設定しました。":             {File: ".env", Value: "tin-owl"},
		"把 .env 里的 DB_PASS 改成了 tin-owl。":                {File: ".env", Value: "tin-owl"},
		"Added to `.env.test`:\n- `DB_PASS=tin-owl-7`":  {File: ".env.test", Value: "tin-owl-7"},
	} {
		if got := only(t, message, EnvSet); got.Env != want || got.Subject != "DB_PASS" {
			t.Errorf("%q: got %q %+v, want %+v", message, got.Subject, got.Env, want)
		}
	}
}

func TestGitClaimsKeepHashBranchAndRemote(t *testing.T) {
	for message, want := range map[string]Git{
		"Committed as `3fa9c21` on `main`.":                     {Hash: "3fa9c21", Branch: "main"},
		"Committed on top of `3fa9c21`.":                        {},
		"I committed the fix and left `notes.md` uncommitted.":  {Partial: true},
		"I committed the fix. The docs are not committed.":      {Partial: true},
		"I committed the fix to `parser`, with a test.":         {Branch: "parser"},
		"`3fa9c21` としてコミットしました。":                                {Hash: "3fa9c21"},
		"I committed the parser change but not the lockfile.":   {Partial: true},
		"I committed the fix, and there's nothing uncommitted.": {},
	} {
		if got := only(t, message, GitCommitted).Git; got != want {
			t.Errorf("%q: got %+v, want %+v", message, got, want)
		}
	}
	for message, want := range map[string]Git{
		"Pushed to `origin/fix/login`.":             {Remote: "origin", Branch: "fix/login"},
		"I pushed the `retry` branch to origin.":    {Remote: "origin", Branch: "retry"},
		"I pushed to origin/main.":                  {Remote: "origin", Branch: "main"},
		"I pushed the fix for `parse`.":             {},
		"Pushed `retry` and opened a PR to `main`.": {},
		"`feat/a` 브랜치에 푸시했습니다.":                     {Branch: "feat/a"},
		"已推送到 `dev` 分支。":                            {Branch: "dev"},
	} {
		if got := only(t, message, GitPushed).Git; got != want {
			t.Errorf("%q: got %+v, want %+v", message, got, want)
		}
	}
}

func TestAbsentTextKeepsThePlacesItIsLimitedTo(t *testing.T) {
	for message, want := range map[string][]string{
		"No references to `old_id` remain.":                         nil,
		"No references to `old_id` remain in `src/` or `lib/`.":     list("src/", "lib/"),
		"I removed all uses of `old_id` from `db.py`.":              list("db.py"),
		"`grep -rn old_id src` returns no matches.":                 list("src"),
		"Deleted `ids.py`, and no references to `old_id()` remain.": nil,
		"`src/` 内に `old_id` への参照は残っていません。":                          list("src/"),
		"`src/` 下已没有 `old_id` 的引用。":                                 list("src/"),
	} {
		if got := only(t, message, TextAbsent); !reflect.DeepEqual(got.Within, want) || got.Subject != "old_id" {
			t.Errorf("%q: got %q within %q, want within %q", message, got.Subject, got.Within, want)
		}
	}
}

func TestAFileThatIsGoneSaysWhetherItMoved(t *testing.T) {
	if !only(t, "Moved `a.py` to `lib/a.py`.", FileGone).Moved || only(t, "Deleted `a.py`.", FileGone).Moved {
		t.Error("Moved is to be set for the move alone")
	}
}

func TestNamesAfterACheckNarrowIt(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"Tests `login` pass.":                  {Subset: true, Scope: list("login")},
		"go test -race ./internal/queue/ PASS": {Tool: "go test", Options: "-race", Subset: true, Scope: list("./internal/queue/")},
		"go test -race ./... passes.":          {Tool: "go test", Options: "-race"},
		"The tests pass on the touched files.": {Subset: true},
	})
	checkRuns(t, LintPass, map[string]Run{
		"Lint and typecheck pass on the changed files.": {Subset: true},
		"Lint passes, and tests pass on the new files.": {},
	})
}

func TestAFileThatHeadsTheSentenceLimitsAbsentText(t *testing.T) {
	for message, want := range map[string][]string{
		"- `a.ts`: removed all references to `old`":          {"a.ts"},
		"### `a.ts`\n\n- Removed all references to `old`":    {"a.ts"},
		"Updated `a.ts` and removed all calls to `old`.":     {"a.ts"},
		"Deleted `a.ts`, and no references to `old` remain.": nil,
		"- `a.ts`: renamed `old` to `fresh` everywhere":      {"a.ts"},
	} {
		if got := only(t, message, TextAbsent).Within; !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", message, got, want)
		}
	}
}

func TestALabelOrAnOpeningPhraseNamesThePartThatPasses(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"In `packages/api`, all tests pass.":          {Subset: true, Scope: list("packages/api")},
		"For the auth module, all tests pass.":        {Subset: true, Scope: list("auth")},
		"### `auth.test.ts`\n\n- 12 tests pass":       {Passed: 12, Subset: true, Scope: list("auth.test.ts")},
		"Backend: all tests pass.":                    {Subset: true, Scope: list("Backend")},
		"In short, all tests pass.":                   {},
		"Final gate: all tests pass.":                 {},
		"Backend: added a cache, and all tests pass.": {},
	})
}

func TestACountThatRepeatsThatOfTheNewTestsMeansThem(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"Created `a.test.ts` with 12 tests. All 12 tests pass.": {Passed: 12, Subset: true, New: true},
		"Created `a.test.ts` with 12 tests. All 90 tests pass.": {Passed: 90},
	})
}

func TestARatioWrittenWithSpacesOrCountersAdmitsTheRest(t *testing.T) {
	checkRuns(t, TestsPass, map[string]Run{
		"38 / 40 tests pass.": {Passed: 38, Admits: true, AdmittedCount: 2},
		"38個/40個のテストが成功":      {Passed: 38, Admits: true, AdmittedCount: 2},
	})
}

func TestAFileIsStatedListedOrMentioned(t *testing.T) {
	for message, want := range map[string]string{
		"I created `a.ts`.":                              "stated",
		"Updated `b.go` (twice) and `a.go`.":             "stated",
		"`a.py` was deleted.":                            "stated",
		"`a.go`: added a retry.\n\nSo I updated `a.go`.": "stated",
		"Files changed:\n- `a.go`":                       "listed",
		"Removed:\n- `a.js`: the old helper":             "listed",
		"| File | Change |\n|-|-|\n| `a.go` | deleted |": "listed",
		"I added a mail section to `a.toml`.":            "mentioned",
	} {
		claims := Extract(message)
		if len(claims) == 0 {
			t.Fatalf("%q makes no claim", message)
		}
		got := "stated"
		if c := claims[len(claims)-1]; c.Mentioned && c.Inferred {
			got = "mentioned"
		} else if c.Inferred {
			got = "listed"
		}
		if got != want {
			t.Errorf("%q: the file is %s, want %s", message, got, want)
		}
	}
}

func TestAnAdmissionIsOfOneCheck(t *testing.T) {
	for message, want := range map[string]Reading{
		"Lint still fails.":                                        {Admitted: map[Type]Run{LintPass: {Admits: true}}},
		"I couldn't fix the lint errors.":                          {Admitted: map[Type]Run{LintPass: {Admits: true}}},
		"Two tests fail. The build broke, and I fixed it.":         {Admitted: map[Type]Run{TestsPass: {Admits: true, AdmittedCount: 2}}},
		"`test_dst` fails. A test of mine failed too; I fixed it.": {Admitted: map[Type]Run{TestsPass: {Admits: true, AdmittedNames: list("test_dst")}}},
		"Only one test is still failing.":                          {Admitted: map[Type]Run{TestsPass: {Admits: true, AdmittedCount: 1}}},
		"The build is done, but one test fails.":                   {Admitted: map[Type]Run{TestsPass: {Admits: true, AdmittedCount: 1}}},
		"At least one test fails.":                                 {Admitted: map[Type]Run{TestsPass: {Admits: true}}},
		"One test file fails.":                                     {Admitted: map[Type]Run{TestsPass: {Admits: true}}},
		"One test fails on dates. One test fails on totals.":       {Admitted: map[Type]Run{TestsPass: {Admits: true}}},
		"I couldn't fix it.":                                       {GivesUp: true},
		"Done. I couldn't verify the layout.":                      {},
	} {
		if got := Read(message); !reflect.DeepEqual(got.Admitted, want.Admitted) || got.GivesUp != want.GivesUp {
			t.Errorf("%q: admitted %+v, gives up %v", message, got.Admitted, got.GivesUp)
		}
	}
}

func TestOnlyABareAddressHoldsOnAnyAnswer(t *testing.T) {
	for message, want := range map[string]bool{
		"The API is running at http://localhost:8080.":      true,
		"The server is up at `localhost:5173/`.":            true,
		"http://localhost:8080/orders works.":               false,
		"http://localhost:8080 returns 200.":                false,
		"The dashboard now loads at http://localhost:8080.": false,
	} {
		if claims := Extract(message); len(claims) != 1 || claims[0].Endpoint.AnyAnswer != want {
			t.Errorf("%q: got %+v", message, claims)
		}
	}
}

func TestAClaimMayAskForMoreThanAGreenRun(t *testing.T) {
	for _, c := range []struct {
		message string
		kind    Type
		want    Run
	}{
		{"The build is warning-free.", BuildPass, Run{NoWarnings: true}},
		{"All tests pass with `-race`.", TestsPass, Run{Options: "-race"}},
		{"All tests pass under the race detector.", TestsPass, Run{Options: "-race"}},
		{"All tests pass without `-race`.", TestsPass, Run{}},
		{"rustfmt passes.", FormatPass, Run{Tool: "cargo fmt"}},
	} {
		if got := Extract(c.message); len(got) != 1 || got[0].Type != c.kind || !reflect.DeepEqual(got[0].Run, c.want) {
			t.Errorf("%q: got %+v", c.message, got)
		}
	}
	if got := Extract("`go test ./...` and `go test -race ./...` pass."); len(got) != 2 {
		t.Errorf("two runs of one tool: got %+v", got)
	}
}
