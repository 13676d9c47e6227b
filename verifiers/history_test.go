package verifiers

import "testing"

func TestLastTestRunKnowsATestCommand(t *testing.T) {
	for line, want := range map[string]bool{
		"npm test":                               true,
		"cd web && pnpm --filter app run test:u": true,
		"CI=1 timeout 60 npx vitest run | tail":  true,
		"bash -lc 'go test ./...'":               true,
		".venv/bin/python -m pytest -q":          true,
		"./gradlew :app:test":                    true,
		"node --test test/a.js":                  true,
		"cat test.log":                           false,
		"grep -r pytest .":                       false,
		"npm install --save-dev jest":            false,
		"npm view react latest":                  false,
		"git commit -m 'make the test pass'":     false,
	} {
		if found := ReadTestRun(AgentCommand{Line: line}).StartsTests; found != want {
			t.Errorf("%q: found is %v", line, found)
		}
	}
}

func TestLastTestRunIsTheNewestFinishedOne(t *testing.T) {
	red := AgentCommand{Line: "pytest -q | tail -1", Output: "2 failed, 5 passed in 0.10s\n"}
	green := AgentCommand{Line: "pytest -q && git push", Output: "7 passed in 0.10s\nrejected\n", Failed: true}
	if run := lastTestRun(agentHistory{commands: []AgentCommand{{Line: "ls"}, red, green}}); run == nil || !run.Summary.Red || run.Summary.Failed != 2 {
		t.Errorf("got %+v", run)
	}
	if run := lastTestRun(agentHistory{commands: []AgentCommand{green, red}}); run == nil || !run.Summary.Green || !run.ExitedRed {
		t.Errorf("got %+v", run)
	}
	if run := lastTestRun(agentHistory{commands: []AgentCommand{{Line: "pytest", Unfinished: true}, red}}); run != nil {
		t.Errorf("got %+v", run)
	}
}
