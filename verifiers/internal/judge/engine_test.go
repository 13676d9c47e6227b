package judge

import (
	"testing"

	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/inspect"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

func TestTheCureSuitsAnEngineInAVirtualMachine(t *testing.T) {
	small := func(t *Trial) { t.EngineMemory = 2 << 30 }
	killed := func() *Trial { return ran(137).but(func(t *Trial) { t.Ending = sandbox.OutOfMemory }) }
	refused := func(elsewhere bool) Case {
		return all(nowRed().pointing(inspect.TestClues{LacksService: true}).but(func(t *Trial) { t.OtherLoopback = elsewhere }))
	}
	network := with(sandboxed, func(e *Evidence) { e.Network = true })
	decideAll(t, map[string]row{
		"the limit":           {given: all(killed()), with: with(sandboxed), want: doubted(verdict.OutOfMemory), says: "raise sandbox.memory"},
		"the machine":         {given: all(killed().but(small)), with: with(sandboxed), want: doubted(verdict.OutOfMemory), says: "give the engine more than its 2.0 GiB"},
		"a heap that follows": {given: all(red().printing("java.lang.OutOfMemoryError: Java heap space\n").but(small)), with: with(sandboxed), want: doubted(verdict.OutOfMemory), says: "its 2.0 GiB"},
		"this localhost":      {given: refused(false), with: network, want: doubted(verdict.NeedsService), says: "start or free that"},
		"another localhost":   {given: refused(true), with: network, want: doubted(verdict.NeedsService), says: "host.docker.internal"},
	})
}
