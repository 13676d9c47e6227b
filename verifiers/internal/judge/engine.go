package judge

import (
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// moreMemory is the cure for a run that had too little.
func moreMemory(o run.Outcome) verdict.Text {
	if o.EngineMemory == 0 {
		return verdict.Say("raise sandbox.memory")
	}
	return verdict.Say("give the engine more than its %.1f GiB (`colima start --memory 8`, or Docker Desktop's settings)", float64(o.EngineMemory)/(1<<30))
}

// unreachableWithNetwork explains a test that could not connect though the sandbox had the network.
func unreachableWithNetwork(t *Trial, test testoutput.Test) *verdict.Cause {
	if output := t.OutputOf(test); !t.OtherLoopback || testoutput.Site(output) != "" {
		return unreachable(output)
	}
	return verdict.NeedsService.Because("it could not reach a service, and this engine's localhost is not yours; " +
		"use --no-sandbox, or have the tests look for it at host.docker.internal (Docker Desktop, colima, OrbStack)")
}
