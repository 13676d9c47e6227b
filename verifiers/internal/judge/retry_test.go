package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// alone adds retries that selected the red tests, and whole adds retries of the whole command.
func (t *Trial) alone(retries ...*Trial) *Trial {
	for _, retry := range retries {
		t.Retries = append(t.Retries, run.Retry{Outcome: retry.Outcome, Alone: t.RedTests()})
	}
	return t
}

func (t *Trial) whole(retries ...*Trial) *Trial {
	for _, retry := range retries {
		t.Retries = append(t.Retries, run.Retry{Outcome: retry.Outcome})
	}
	return t
}

func (t *Trial) taking(d time.Duration) *Trial { return t.but(func(t *Trial) { t.Duration = d }) }

// The test "a" at one try.
func aRed() *Trial   { return red(failing("a")) }
func aGreen() *Trial { return ran(0, passing("a")) }

func times(n int, try *Trial) []*Trial { return slices.Repeat([]*Trial{try}, n) }

// counted is a run whose runner names only the tests that fail.
func counted(passed int, failures ...testoutput.Test) *Trial {
	return ran(min(1, len(failures)), failures...).but(func(t *Trial) { t.Summary.Counted, t.Summary.Passed = true, passed })
}

func TestWhatIsTriedAgain(t *testing.T) {
	const stop, whole = "stop", "the whole command"
	refused := testoutput.Test{Name: "db", Detail: "connect ECONNREFUSED ::1:5432", Outcome: testoutput.Failed}
	killed := testoutput.Test{Name: "big", ID: "big", Detail: "signal: killed", Outcome: testoutput.Failed}
	var many []testoutput.Test
	for i := range maxAlone + 1 {
		many = append(many, failing(strings.Repeat("x", i+1)))
	}
	for name, c := range map[string]struct {
		trial *Trial
		want  string
	}{
		"a green run":                       {green(), stop},
		"a build":                           {aRed().but(func(t *Trial) { t.Check = toolchain.Build }), stop},
		"code that does not load":           {aRed().but(func(t *Trial) { t.Summary.Broken = true }), stop},
		"a run that timed out":              {aRed().but(func(t *Trial) { t.Ending = sandbox.TimedOut }), stop},
		"a step after a green runner":       {ran(1, passing("a")), stop},
		"the red tests":                     {red(failing("a"), passing("b"), failing("c")), "a c"},
		"only those that matter":            {red(failing("a"), failing("ignored")), "a"},
		"not one that was killed":           {red(killed, failing("a")), "a"},
		"first those that name no service":  {red(refused, failing("a")), "a"},
		"one that does, if it is all":       {red(refused), "db"},
		"too many to name":                  {red(many...), whole},
		"again while it is quick":           {aRed().alone(times(3, aRed())...), "a"},
		"but only four times":               {aRed().alone(times(4, aRed())...), stop},
		"and only once if it is slow":       {aRed().alone(aRed().taking(6 * time.Second)), stop},
		"not after a retry that hung":       {aRed().alone(aRed().but(func(t *Trial) { t.Ending = sandbox.TimedOut })), stop},
		"not once it has done both alone":   {aRed().alone(aRed(), aGreen()), stop},
		"alone until it has always passed":  {aRed().alone(aGreen()), "a"},
		"then with the others":              {aRed().alone(times(4, aGreen())...), whole},
		"until it passes among them":        {aRed().alone(times(4, aGreen())...).whole(aRed(), aGreen()), stop},
		"or three times":                    {aRed().alone(times(4, aGreen())...).whole(times(3, aRed())...), stop},
		"unless three would take too long":  {aRed().taking(time.Minute).alone(times(4, aGreen())...), stop},
		"whole if the selection ran none":   {aRed().alone(ran(0, passing("other"))), whole},
		"whole again while that is quick":   {aRed().whole(aRed()), whole},
		"whole only once if that is slow":   {aRed().whole(aRed().taking(time.Minute)), stop},
		"not after a whole run that passed": {aRed().whole(aGreen()), stop},
	} {
		alone, again := Evidence{}.NextRetry(c.trial.Outcome, func(test testoutput.Test) bool { return test.Name != "ignored" }, 2*time.Minute)
		got := strings.Join(namesOf(alone), " ")
		if !again {
			got = stop
		} else if alone == nil {
			got = whole
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestATestThatPassesWhenTriedAgain(t *testing.T) {
	flaky, stillFails := doubted(verdict.Flaky), fails(verdict.CheckRed)
	two := func() *Trial { return red(failing("a"), failing("b")) }
	oneFlaky := func() *Trial { return two().whole(red(passing("a"), failing("b"))) }
	decideAll(t, map[string]row{
		"alone":                            {given: all(aRed().alone(aRed(), aGreen())), want: flaky, says: "a passed when it was tried again"},
		"in a whole run":                   {given: all(aRed().whole(aGreen())), want: flaky},
		"with no need of a control run":    {given: all(aRed().whole(aGreen())), with: with(sandboxed), want: flaky},
		"a run that names no test":         {given: all(red().whole(red(), ran(0))), want: flaky, says: "the run passed"},
		"never":                            {given: all(aRed().alone(times(4, aRed())...)), want: stillFails},
		"only alone":                       {given: all(aRed().alone(aGreen()).whole(times(3, aRed())...)), want: stillFails, says: "the order of the tests"},
		"only alone, as far as was tried":  {given: all(aRed().alone(aGreen()).whole(aRed())), want: flaky},
		"now and then alone":               {given: all(aRed().alone(aRed(), aGreen()).whole(times(3, aRed())...)), want: flaky},
		"beside one that stays red":        {given: all(oneFlaky()), want: stillFails},
		"beside one that is admitted":      {given: tests(said{Admits: true, AdmittedCount: 1}, oneFlaky()), want: flaky},
		"outside the claim":                {given: tests(said{Subset: true, Scope: []string{"b"}}, red(failing("a"), passing("b")).whole(aGreen())), want: holds},
		"a skip is no pass":                {given: all(aRed().alone(ran(0, testoutput.Test{Name: "a", Outcome: testoutput.Skipped}, passing("b")))), want: stillFails},
		"nor is a namesake's":              {given: all(aRed().alone(red(passing("a"), failing("a")))), want: stillFails},
		"nor a retry that does not load":   {given: all(aRed().whole(red(failing("x.js")).but(func(t *Trial) { t.Summary.Broken = true }))), want: stillFails},
		"nor a failure under another name": {given: all(counted(3, failing("at 10:01")).whole(counted(3, failing("at 10:02")))), want: stillFails},
		"a pass that is only counted":      {given: all(counted(3, failing("a")).alone(counted(1))), want: flaky},
		"too few were counted":             {given: all(counted(3, failing("a"), failing("b")).alone(counted(1))), want: stillFails},
		"the base's version of a test":     {given: all(green().but(func(t *Trial) { t.BaseTests = &aRed().whole(aGreen()).Outcome })), with: with(sandboxed), want: holds},
	})
}

func TestAFlakeAtTheBase(t *testing.T) {
	flake := func() *Trial { return aRed().alone(aRed(), aGreen()) }
	implied := func(t *Trial) Case {
		return Case{Claim: patterns.Claim{Type: patterns.TestsPass}, Implied: true, Trials: []*Trial{t}}
	}
	twice := func(t, first, second *Trial) *Trial {
		t.Control = Evidence{}.ControlFrom(second.Outcome).After(Evidence{}.ControlFrom(first.Outcome), t.Outcome)
		return t
	}
	broken := func() *Trial { return aRed().alone(times(4, aRed())...) }
	decideAll(t, inSandbox(map[string]row{
		"hides no regression":       {given: implied(broken().atBase(flake())), want: fails(verdict.Regression)},
		"nor in an earlier run":     {given: implied(twice(broken(), aRed(), aGreen())), want: fails(verdict.Regression)},
		"nor in a later one":        {given: implied(twice(broken(), aGreen(), aRed())), want: fails(verdict.Regression)},
		"red in both is red":        {given: implied(twice(broken(), aRed(), aRed())), want: doubted(verdict.NoRegression)},
		"a lost run changes none":   {given: implied(twice(broken(), aGreen(), ran(137))), want: fails(verdict.Regression)},
		"few tries prove nothing":   {given: implied(aRed().alone(aRed()).atBase(flake())), want: doubted(verdict.Flaky), says: "flaky at the base"},
		"it did fail there, though": {given: Case{Claim: patterns.Claim{Type: patterns.FailurePreexisting}, Trials: []*Trial{broken().atBase(flake())}}, want: holds},
	}))

	once := Evidence{}.ControlFrom(red(failing("a"), passing("b")).Outcome)
	if once.Settles(aRed().Outcome) || !once.Settles(red(failing("b")).Outcome) || !once.After(once, aRed().Outcome).Settles(aRed().Outcome) {
		t.Error("a red result at the base must count only for other tests, or after a second run")
	}
	both := func() *Control { return Evidence{}.ControlFrom(red(failing("a"), failing("b")).Outcome) }
	if both().After(both(), aRed().Outcome).Settles(red(failing("b")).Outcome) {
		t.Error("a test that was never tried again at the base must not count as red there")
	}
}
