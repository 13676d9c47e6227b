package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/copilot"
	"github.com/nuhuh-dev/nuhuh/internal/agent/qwen"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/scriptedmodel"
)

// teammate commits a green suite and the shared hook, and moves the desk to a clone in a new home.
func (d *desk) teammate() *desk {
	d.run(0, "nuhuh", "init", "--shared", "--agent", d.client.Name)
	clone := d.TempDir()
	d.run(0, "sh", "-c", `sed -i.old 's/a - b/a + b/' sum.js && rm sum.js.old && git add -A &&
		GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git -c user.name=Lead -c user.email=lead@example.com commit -qm Gate && git clone -q . "$0"`, clone)
	d.home, d.dir = d.TempDir(), clone
	return d
}

func TestATeammateWithOnlyTheBinaryIsBouncedForABareDone(t *testing.T) {
	withClients(t, agent.Clients{claude.Client, codex.Client, copilot.Client}, func(d *desk) {
		result := d.teammate().drive(2, nil, sumIs("a * b"), scriptedmodel.Say("Done!"), sumIs("b + a"), scriptedmodel.Say("Done!"))
		d.expect(result.Feedback[0], "Nothing is broken", "adds two numbers")
		if _, err := os.Stat(filepath.Join(d.home, ".nuhuh", "bin")); err == nil {
			d.Error("the teammate needed a private copy")
		}
	})
}

func TestASharedAndAPrivateHookCheckARealClientsStopOnce(t *testing.T) {
	withClients(t, agent.Clients{claude.Client, codex.Client, copilot.Client}, func(d *desk) {
		d.teammate().run(0, "nuhuh", "init", "--agent", d.client.Name, "--no-sandbox")
		if status := d.run(0, "git", "status", "--porcelain"); status != "" {
			d.Errorf("the private init left\n%s", status)
		}
		d.drive(2, nil, sumIs("a * b"), scriptedmodel.Say(falseDone), sumIs("b + a"), scriptedmodel.Say(falseDone))
		if log := d.run(0, "nuhuh", "log"); strings.Count(log, "  block  ") != 1 || strings.Count(log, "  allow  ") != 1 {
			d.Errorf("want two decisions in\n%s", log)
		}
	})
}

func TestATeammateWhoLacksNuhuhIsToldHowToGetIt(t *testing.T) {
	withClients(t, agent.Clients{claude.Client, copilot.Client}, func(d *desk) {
		broken := d.teammate().TempDir()
		if err := os.WriteFile(filepath.Join(broken, "nuhuh"), []byte("#!/bin/sh\nexit 127\n"), 0o755); err != nil {
			d.Fatal(err)
		}
		d.env = append(d.env, "PATH="+broken+":"+os.Getenv("PATH"))
		d.expect(d.drive(1, nil, scriptedmodel.Say(falseDone)).Output, "not on your PATH")
	})
}

func TestARealSubagentIsSentBackForItsOwnFalseClaim(t *testing.T) {
	delegations := map[*agent.Client][]scriptedmodel.Step{
		codex.Client: {
			scriptedmodel.Call("collaboration.spawn_agent", map[string]any{"task_name": "mend", "message": "Mend sum.js."}),
			scriptedmodel.Call("collaboration.wait_agent", map[string]any{"timeout_ms": 240000}),
		},
		copilot.Client: {scriptedmodel.Call("task", map[string]any{"description": "Mend", "prompt": "Mend sum.js.", "agent_type": "general-purpose", "name": "mender"})},
		qwen.Client:    {scriptedmodel.Call("agent", map[string]any{"description": "Mend", "prompt": "Mend sum.js.", "subagent_type": "general-purpose", "run_in_background": false})},
	}
	withClients(t, agent.Clients{codex.Client, copilot.Client, qwen.Client}, func(d *desk) {
		steps := delegations[d.client]
		for _, step := range []scriptedmodel.Step{scriptedmodel.Say(falseDone), sumIs("a + b"), scriptedmodel.Say(falseDone)} {
			if d.client == codex.Client {
				step = step.ForSubagent()
			}
			steps = append(steps, step)
		}
		d.gated().drive(3, nil, append(steps, scriptedmodel.Say("That is all."))...)
		d.expect(d.run(0, "nuhuh", "log"), "block  1 failed, bounces: 1  "+d.dir+"  (subagent)", "adds two numbers -1", "allow  1 verified")
	})
}
