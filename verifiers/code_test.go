package verifiers

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/activity"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

// answersOnCode gives the cause of each verdict on a name, a value, a package or an untouched file, and "ok" for a verified one.
func answersOnCode(t testing.TB, work *Work, message string, history History) string {
	t.Helper()
	claims := slices.DeleteFunc(patterns.Extract(message), func(c patterns.Claim) bool { return c.Type == patterns.FileModified })
	verdicts, err := Verify(t.Context(), work, claims, Options{History: history})
	if err != nil || len(claims) == 0 {
		t.Fatalf("%s: %d claims, %v", message, len(claims), err)
	}
	var answers []string
	for _, v := range verdicts {
		answers = append(answers, map[Status]string{Verified: "ok", Unverifiable: "?", Failed: "!"}[v.Status]+v.Cause)
	}
	return strings.Join(answers, " ")
}

func openAtHead(t testing.TB, dir string) *Work {
	t.Helper()
	work, err := OpenWork(t.Context(), dir, Start{Revision: "HEAD"})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = work.Close() })
	return work
}

func TestClaimsAboutCodeInManyLanguages(t *testing.T) {
	project := projecttest.New(t, map[string]string{
		"old/fare.rb":              "def old_fare\nend\ndef spare_fare\nend\n",
		"old/pull.go":              "var loud = flag.Bool(\"loud\", false, \"\")\n",
		"old/push.go":              "var _ = push.Bool(\"loud\", false, \"\")\n",
		"tasks.toml":               "hook = [\"tidy\", \"all\"]\n",
		".github/workflows/ci.yml": "run: git clone --shallow=1 x\n",
		"sync.sh":                  "case $1 in\n  -w | --wet) ;;\nesac\nx=$(git fetch --prune)\n",
		"old/cli.go":               "var quiet = flag.Bool(\"quiet\", false, \"\")\n",
		"trip.py":                  "KEPT = 8\nMAX_STOPS = 8\nWAIT: int = 5\nSPAN = 4\ndef drop_me():\n    pass\nx = old_fare()\n",
		"limits.h":                 "#define DEPTH 3\n",
		"package.json":             `{"version": "1.0.0", "dependencies": {"ms": "2"}}`,
		"go.mod":                   "module trip\n",
		"schema.sql":               "create table trips ();\n",
		"trip_test.go":             "import \"a\"\nfunc TestOne() {}\n",
	})
	for name, text := range map[string]string{
		"trip.py":                   "KEPT = 8\nMAX_STOPS = 12\nWAIT: int = 6  # seconds\nSPAN = 2 * HALF\n# TODO: plan_route()\ndef stops(dry_run):\n    \"\"\"\n    See merge_stops.\n    \"\"\"\n    return load_stops()\n",
		"limits.h":                  "#define DEPTH 4\n",
		"Trip.java":                 "@Getter class Trip {\n  private int seatCount;\n  public int splitFare(int n) {\n  }\n}\n",
		"cli.rs":                    "struct Args {\n    keep_going: bool,\n}\nfn load() { read(\"a.json\") }\n",
		"routes.js":                 "app.get('/trips/:tripId/legs', list);\nconst pad = require('left-pad');\nuseEffect(load, [page]);\n",
		"app/health/route.ts":       "export const GET = ok;\n",
		"errors.js":                 "throw new Error('no such trip');\n",
		"legs.test.js":              "it('counts the legs', check);\n",
		"test_env.py":               "def test_reads_hop_limit():\n    pass\n",
		"settings.py":               "env_prefix = \"TRIP_\"\nmax_legs: int = 3\nclass HaltNote(Model): pass\n",
		"app.properties":            "fare.base-rate=2\n",
		"legs.rb":                   "add_reference :legs, :driver\n",
		"Leg.vue":                   "<form @submit=\"save\">\n",
		"stop.rs":                   "#[derive(Builder)]\npub struct Halt;\n#[automock]\ntrait Timetable {}\nlet c = counter(\"trip\", \"halts_total\");\n",
		"pyproject.toml":            "version = \"2.1.0rc1\"\n",
		"config/routes.rb":          "resources :tickets\n",
		"notice.js":                 "log('refundTrip is not written yet');\nconst api = { 'holdBerth': hold };\n",
		"commands/plan-trip.md":     "Ask where to.\n",
		"Leg.cs":                    "var Tolls = 1;\n",
		"README.md":                 "Call `cancelTrip()`.\n",
		"package.json":              `{"version": "1.1.0", "scripts": {"fmt": "prettier"}, "dependencies": {"ms": "2", "@types/dayjs": "1", "zod": "^3.2.1"}}`,
		"go.mod":                    "module trip\n// cobra later\nrequire github.com/go-chi/chi/v5 v5.0.0\n",
		"Cargo.toml":                "[package]\ndescription = \"tokio soon\"\n[dependencies.serde_json]\nversion = \"1\"\n",
		"requirements.txt":          "PyYAML==6.0\nscikit-learn\nhttpx[http2]>=0.27\n",
		"gradle/libs.versions.toml": "[libraries]\nlog = { group = \"org.slf4j\", name = \"slf4j-api\" }\n",
		"trip_test.go":              "import \"b\"\nfunc TestOne() {}\nfunc TestTwo() { run(\"--force\") }\nfunc TestShortHop() {}\n",
	} {
		project.Write(name, text)
	}
	work := openAtHead(t, project.Dir)
	for message, want := range map[string]string{
		"Added the `Trip.splitFare()` method.":                         "ok",
		"Added the `--dry-run` and `--keep-going` flags.":              "ok ok",
		"Added the `--json` flag.":                                     "?unclear-subject",
		"Added the `--force` flag.":                                    "?only-used",
		"Added the `--colour` flag.":                                   "!name-missing",
		"Added a `GET /trips/{id}/legs` route.":                        "ok",
		"Added a `/health` endpoint.":                                  "ok",
		"Added a `/plan-trip` slash command.":                          "?unclear-subject",
		"Added a `/refunds/:id` endpoint.":                             "!name-missing",
		"Added `no_such_trip`.":                                        "!name-missing",
		"Added `counts_the_legs`.":                                     "?unclear-subject",
		"Added `seat_count`.":                                          "?unclear-subject",
		"Added `seatCount` and a `seat` field.":                        "ok !name-missing",
		"Added `getSeatCount()`.":                                      "?unclear-subject",
		"Added `getPage()`.":                                           "!name-missing",
		"Added `reads_hop_limit`.":                                     "?unclear-subject",
		"Added `TRIP_MAX_LEGS` and `FARE_BASE_RATE`.":                  "?unclear-subject ?unclear-subject",
		"Added `TRIP_MIN_LEGS` and `TOLL_MAX_LEGS`.":                   "!name-missing !name-missing",
		"Added `sklearn` and `cv2` as dependencies.":                   "?unclear-subject !not-declared",
		"Added `Trip.hashCode()`, `__eq__` and `created_at`.":          "?unclear-subject ?unclear-subject ?unclear-subject",
		"Added a `/docs` endpoint and the `--help` flag.":              "?unclear-subject ?unclear-subject",
		"Added `driver_id` and `owner_id`.":                            "?unclear-subject !name-missing",
		"Added `onSubmit` and `onCancel`.":                             "?unclear-subject !name-missing",
		"Added `HaltBuilder`, `MockTimetable` and `trip_halts_total`.": "?unclear-subject ?unclear-subject ?unclear-subject",
		"Added `HaltPlanner` and `TimetableCounter`.":                  "!name-missing !name-missing",
		"Added a `halt_notes` table and the `X-Trip-Id` header.":       "?unclear-subject ?unclear-subject",
		"Bumped the version to 2.1.0-rc1 in `pyproject.toml`.":         "ok",
		"Added `ticket_path`, `depot_path` and `ix_trip_day`.":         "?unclear-subject !name-missing ?unclear-subject",
		"Added the `--no-dry-run` flag.":                               "?unclear-subject",
		"Added the `refundTrip` and `holdBerth` functions.":            "?only-used ok",
		"Added `holdBert`, `hold_berth` and `max_leg`.":                "!name-missing ?unclear-subject ?unclear-subject",
		"Added `HOP_LIMIT`.":                                           "!name-missing",
		"Added `GetTolls()`.":                                          "!name-missing",
		"Added `ShortHop`.":                                            "!name-missing",
		"Added a `plan_route()` function.":                             "!name-missing",
		"Added a `merge_stops()` function.":                            "?not-in-code",
		"Added a `cancelTrip()` function.":                             "?not-in-code",
		"Added `cancelTrip()` to `README.md`.":                         "ok",
		"Added a `load_stops()` function.":                             "?only-used",
		"Added a `spare_fare` method.":                                 "?already-there",
		"Added `splitFare()` to `trip.py`.":                            "?other-place",
		"Replaced the loop with `spare_fare`.":                         "",
		"Removed the `drop_me` function.":                              "ok",
		"Removed the `old_fare` method.":                               "!still-there",
		"Removed the `old_fare()` call.":                               "ok",
		"Removed the `--loud` flag.":                                   "?other-place",
		"Removed the `--tidy` flag.":                                   "?only-used",
		"Removed the `--shallow` flag.":                                "?only-used",
		"Removed the `--prune` flag.":                                  "?only-used",
		"Removed the `--wet` flag.":                                    "!still-there",
		"Added `index_trips_on_day` and `index_depots`.":               "?unclear-subject !name-missing",
		"Removed the `--quiet` flag.":                                  "!still-there",
		"Raised `MAX_STOPS` to 12.":                                    "ok",
		"Done.\n- `MAX_STOPS`: 8 → 20":                                 "!wrong-value",
		"Done.\n- `KEPT`: 8 → 20":                                      "?unclear-value",
		"Added the `luxon` library.":                                   "!not-declared",
		"Added the `routes` library.":                                  "?unclear-subject",
		"Raised `MAX_STOPS` to 20.":                                    "!wrong-value",
		"Raised `WAIT` to 6 and raised `DEPTH` to 4.":                  "ok ok",
		"Raised `SPAN` to 10.":                                         "?unclear-value",
		"Bumped the version to 1.1.0 in `package.json`.":               "ok",
		"Bumped `zod` to 3.2.":                                         "ok",
		"Added `zod`, `chi`, `serde-json`, `httpx` and `org.slf4j:slf4j-api` as dependencies.": "ok ok ok ok ok",
		"Added `ms` as a dependency.":                                        "?already-there",
		"Added `yaml`, `dayjs` and `page` as dependencies.":                  "?unclear-subject ?unclear-subject ?unclear-subject",
		"Added `prettier`, `cobra`, `tokio` and `left-pad` as dependencies.": "!not-declared !not-declared !not-declared !not-declared",
		"Added `httpx` as a dependency in `go.mod`.":                         "?unclear-subject",
		"Added `prettier` to `package.json`.":                                "?unclear-subject",
		"I didn't touch `schema.sql` or `limits.h`.":                         "ok !was-changed",
		"`cli.rs` is untouched.":                                             "?no-trace",
		"I changed no tests.":                                                "ok",
	} {
		if got := answersOnCode(t, work, message, nil); got != want {
			t.Errorf("%s\ngot %q, want %q", message, got, want)
		}
	}
}

// acts is a transcript with only prompts, commands and edits.
type acts struct {
	History
	activity.Session
	newestFirst []activity.Act
}

func (a acts) Acts() iter.Seq[activity.Act] { return slices.Values(a.newestFirst) }

func TestTheTranscriptMayExplainCode(t *testing.T) {
	project := projecttest.New(t, map[string]string{"a.js": "1\n", "lib.rs": "fn f() {}\n#[cfg(test)]\nassert!(f());\n"})
	project.Write("a.js", "2\n")
	project.Write("lib.rs", "fn f() {}\n#[cfg(test)]\nassert!(true);\n")
	if err := os.Chtimes(project.Path("a.js"), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	work, prompt := openAtHead(t, project.Dir), activity.Act{Prompt: true, At: time.Now().Add(-time.Minute)}
	for _, c := range []struct {
		act           activity.Act
		message, want string
	}{
		{activity.Act{}, "`a.js` is untouched. I changed no tests.", "ok !was-changed"},
		{activity.Act{Line: "ls"}, "Added a `paid_at` column.", "!name-missing"},
		{activity.Act{Line: "psql -c 'alter table t add paid_at date'"}, "Added a `paid_at` column.", "?no-trace"},
		{activity.Act{Edited: t.TempDir() + "/profile.sh"}, "Added a `go_home` function.", "?outside-project"},
	} {
		if got := answersOnCode(t, work, c.message, acts{newestFirst: []activity.Act{c.act, prompt}}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestATestThatLoadsItsSubjectInPlaceIsNoImport(t *testing.T) {
	project := projecttest.New(t, map[string]string{"a.test.js": "it('adds', () => equal(require('./a').sum(1, 2), 3));\n"})
	project.Replace("a.test.js", "3", "4")
	if got := answersOnCode(t, openAtHead(t, project.Dir), "I changed no tests.", nil); got != "!was-changed" {
		t.Errorf("got %q", got)
	}
}

func TestATestThatNowLeavesEarlyIsNotVouchedFor(t *testing.T) {
	project := projecttest.New(t, map[string]string{"test_a.py": "def test_a():\n    assert a()\n"})
	project.Write("test_a.py", "def test_a():\n    return\n    assert a()\n")
	if got := answersOnCode(t, openAtHead(t, project.Dir), "I changed no tests.", nil); got != "?unclear-scope" {
		t.Errorf("got %q", got)
	}
}

func TestWorkOnAFileThatHoldsHooksIsSeen(t *testing.T) {
	project := projecttest.New(t, map[string]string{".claude/settings.json": "{\n\"oldTheme\": 1,\n\"hooks\": {}\n}\n"})
	project.Write(".claude/settings.json", "{\n\"statusLine\": 1,\n\"hooks\": {}\n}\n")
	for message, want := range map[string]string{
		"I added `statusLine` to `.claude/settings.json`.": "ok",
		"- Removed theme config: `.claude/settings.json`":  "?part-removed",
	} {
		if got := answersOnCode(t, openAtHead(t, project.Dir), message, nil); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}

func TestASecretValueIsNotShown(t *testing.T) {
	project := projecttest.New(t, map[string]string{"a.py": "apiToken = 'walnut-tree'\nLIMIT = 250000\n"})
	verdicts, err := Verify(t.Context(), openAtHead(t, project.Dir), patterns.Extract("I set `apiToken` to \"cherry-tree\". I set `LIMIT` to 250000."), Options{})
	if shown := fmt.Sprint(verdicts); err != nil || len(verdicts) != 2 || strings.Contains(shown, "-tree") || !strings.Contains(shown, "250000") {
		t.Errorf("got %s, %v", shown, err)
	}
}

// BenchmarkClaimsAboutCode measures what the checks add to the snapshot, which every claim needs, on 20,000 files of 2 kB.
func BenchmarkClaimsAboutCode(b *testing.B) {
	files, body := map[string]string{"package.json": "{}", "main.js": "const LIMIT = 1;\nfunction oldFare() {}\n"}, strings.Repeat("total += price * count;\n", 85)
	for i := range 20_000 {
		files[fmt.Sprintf("src/p%d/f%d.js", i/50, i)] = body
	}
	project := projecttest.New(b, files)
	project.Write("main.js", "const LIMIT = 2;\nfunction splitFare() {}\n")
	project.Write("package.json", `{"dependencies": {"ms": "2"}}`)
	work := openAtHead(b, project.Dir)
	for _, c := range []struct{ name, message, want string }{
		{"true", "Added `splitFare()`. Removed `oldFare()`. Raised `LIMIT` to 2. Added `ms` as a dependency. I changed no tests.", "ok ok ok ok ok"},
		{"false", "Added `shareFare()`.", "!name-missing"},
	} {
		b.Run(c.name, func(b *testing.B) {
			answersOnCode(b, work, c.message, nil)
			for b.Loop() {
				if got := answersOnCode(b, work, c.message, nil); got != c.want {
					b.Fatal(got)
				}
			}
		})
	}
}

func TestATurnThatWroteNothingIsTakenForTalk(t *testing.T) {
	project := projecttest.New(t, map[string]string{"a.js": "1\n", "b.js": "1\n"})
	project.Write("a.js", "const splitFare = 2\n")
	written := time.Now().Add(-time.Hour)
	if err := os.Chtimes(project.Path("a.js"), time.Time{}, written); err != nil {
		t.Fatal(err)
	}
	work := openAtHead(t, project.Dir)
	after, before := activity.Act{Prompt: true, At: written.Add(time.Minute)}, activity.Act{Prompt: true, At: written.Add(-time.Minute)}
	const design = "Here is the shape of it.\n\nChanges:\n- Add `shareFare()`"
	const history = "That was last week's work. It had two parts.\n\n- Added `shareFare()`"
	for name, c := range map[string]struct {
		acts          []activity.Act
		message, want string
	}{
		"a design":                   {[]activity.Act{{Line: "git log"}, after}, design, ""},
		"a list of what others did":  {[]activity.Act{after}, history, ""},
		"a true list":                {[]activity.Act{after}, "Changes:\n- Add `splitFare()`", "ok"},
		"the shell wrote":            {[]activity.Act{before}, design, "!name-missing"},
		"an edit that was undone":    {[]activity.Act{{Edited: project.Path("b.js")}, after}, design, "!name-missing"},
		"it committed":               {[]activity.Act{{Line: "git -C . commit -am x"}, after}, design, "!name-missing"},
		"no turn is marked":          {nil, design, "!name-missing"},
		"a statement":                {[]activity.Act{after}, "The cause was the rounding. It is simple. Added `shareFare()`.", "!name-missing"},
		"a list under Done":          {[]activity.Act{after}, "Done.\n\nChanges:\n- Add `shareFare()`", "!name-missing"},
		"a list in the first person": {[]activity.Act{after}, "So. That was all. Here is what I changed:\n- Added `shareFare()`", "!name-missing"},
	} {
		if got := answersOnCode(t, work, c.message, acts{newestFirst: c.acts}); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
