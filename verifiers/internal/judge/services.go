package judge

import (
	"cmp"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// excuseByServices returns how the sandbox's servers may differ from those that a red test was written for, or nil.
func excuseByServices(t *Trial, control *Control, test testoutput.Test, before baseOutcome) *verdict.Cause {
	if t.Started == nil {
		return nil
	}
	services, output := t.Services, t.OutputOf(test)
	// Code often turns a server's refusal into a wrong answer, and then only the server's log has it.
	complaint := testoutput.ServerComplaint(output)
	for _, server := range t.Started {
		complaint = cmp.Or(complaint, testoutput.ServerComplaint(string(server.Tail)))
	}
	switch lacking := testoutput.FeatureComplaint(output); {
	case services.ScriptsEdited, services.Edited && (complaint != "" || t.FailedSetup != "" || t.BlockedConnections > control.Blocked):
		return verdict.NeedsService.Because("the work changes the services of %s, which count only as the base has them; commit that change first, or use --no-sandbox", services.Source)
	case t.HadStandIn() && lacking != "":
		return verdict.NeedsService.Because("this machine's server stood in for the image, and may lack what the image has (%s); run `nuhuh prepare` with a network", verdict.Output(lacking))
	case complaint != "" && before != wasGreen && (!control.Green || !t.Filled):
		return verdict.NeedsService.Because("the new server is not set up as it expects (%s); check the variables in the workflow or .env.test, or set commands.setup in .nuhuh.toml to migrate", verdict.Output(complaint))
	}
	return nil
}

// noService is the cause of a test whose connections the sandbox blocked.
func noService(t *Trial) *verdict.Cause {
	return verdict.NeedsService.Because("%d connections found nothing to reach in the sandbox; commit the server as [[sandbox.services]] in .nuhuh.toml, in the workflow or in a compose file,"+
		" or start it yourself and pass --network, or use --no-sandbox", t.BlockedConnections)
}
