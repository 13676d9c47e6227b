package judge

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// serving gives a trial a database that logs log.
func (t *Trial) serving(log string) *Trial {
	t.Started = []sandbox.StartedService{{Name: "db", Image: "postgres", Tail: []byte(log)}}
	return t
}

func TestWhatAServiceExcuses(t *testing.T) {
	const noTable, noFunction = `ERROR:  relation "sales" does not exist`, "ERROR:  function uuidv7() does not exist"
	migrated := func(t *Trial) { t.Filled = true }
	edited := func(t *Trial) { t.Services.Edited = true }
	standIn := func(t *Trial) { t.Started[0].Image = images.HostToolchainName }
	badMigration := func() *Trial {
		return red().serving("").but(func(t *Trial) {
			t.FailedSetup, t.Unprepared = "make migrate", verdict.SetupFailed.Because("it failed")
		})
	}
	decideAll(t, inSandbox(map[string]row{
		"nothing in a regression":             {given: all(nowRed().serving(noTable)), want: fails(verdict.Regression)},
		"nothing that it does not mention":    {given: all(stillRed().serving("ERROR:  duplicate key")), want: fails(verdict.RedAtBase)},
		"a schema that the base lacks too":    {given: all(stillRed().serving(noTable).but(migrated)), want: doubted(verdict.NeedsService), says: "sales"},
		"a password that the base lacks too":  {given: all(stillRed().serving("").printing("NOAUTH Authentication required.")), want: doubted(verdict.NeedsService)},
		"a new test, with no migration known": {given: all(newRed().serving(noTable)), want: doubted(verdict.NeedsService)},
		"no new test after a migration":       {given: all(newRed().serving(noTable).but(migrated)), want: fails(verdict.CheckRed)},

		"a refusal, if the work declares another": {given: all(nowRed().serving(noTable).but(edited)), want: doubted(verdict.NeedsService), says: "as the base has them"},
		"no other fault of such work":             {given: all(nowRed().serving("").but(edited)), want: fails(verdict.Regression)},
		"anything after new first-start scripts":  {given: all(nowRed().serving("").but(func(t *Trial) { t.Services.ScriptsEdited = true })), want: doubted(verdict.NeedsService)},

		"a feature that a stand-in lacks": {given: all(nowRed().serving("").printing(noFunction).but(standIn)), want: doubted(verdict.NeedsService), says: "stood in"},
		"none that the image lacks":       {given: all(nowRed().serving("").printing(noFunction)), want: fails(verdict.Regression)},

		"no migration that the work broke": {given: all(badMigration().atBase(green())), want: fails(verdict.Regression), says: "the set-up step `make migrate`"},
		"one that fails at the base too":   {given: all(badMigration().atBase(red())), want: doubted(verdict.SetupFailed)},
		"one that the work replaced":       {given: all(badMigration().atBase(green()).but(edited)), want: doubted(verdict.NeedsService)},
	}))
}
