package clients

import "testing"

func TestPlanModeIsToldFromTheTranscript(t *testing.T) {
	prompt := func(mode string) object { return with(claudePrompt("Go."), "permissionMode", mode) }
	said, done := claudeSays("m", "All tests pass."), claudeGets("a", "", false)
	turn := func(mode string) string {
		return jsonl(object{"type": "turn_context", "payload": object{"collaboration_mode": object{"mode": mode}}}, codexSays("All tests pass."))
	}
	meta := codexMeta("c", "/srv/shop", "")
	gemini := func(tool, output string) string {
		return jsonl(geminiHeader(), geminiCalls("1", "enter_plan_mode", "success", nil, ""), geminiPrompt("2"),
			geminiCalls("3", tool, "success", object{"command": "make"}, output), geminiSays("4", "All tests pass."))
	}
	for name, c := range map[string]struct {
		transcript string
		want       bool
	}{
		"the prompt's mode":        {jsonl(prompt("plan"), said), true},
		"no sign":                  {jsonl(claudePrompt("Go."), said), false},
		"an earlier turn's":        {jsonl(prompt("plan"), said, prompt("default"), said), false},
		"the next turn's":          {jsonl(prompt("default"), said, prompt("plan")), false},
		"entered":                  {jsonl(prompt("default"), claudeCalls("a", "EnterPlanMode", nil), done, said), true},
		"approved":                 {jsonl(prompt("plan"), claudeCalls("a", "ExitPlanMode", nil), done, said), false},
		"rejected":                 {jsonl(prompt("plan"), claudeCalls("a", "ExitPlanMode", nil), claudeGets("a", "No.", true), said), true},
		"left by the user":         {jsonl(prompt("plan"), object{"type": "attachment", "attachment": object{"type": "plan_mode_exit"}}, said), false},
		"the plan was saved":       {jsonl(prompt("plan"), claudeCalls("a", "Write", object{"file_path": "/plans/a.md"}), done, said), true},
		"code was edited":          {jsonl(prompt("plan"), claudeCalls("a", "Edit", object{"file_path": "/srv/shop/a.js"}), done, said), false},
		"Codex plans":              {meta + turn("default") + turn("plan"), true},
		"Codex planned":            {meta + turn("plan") + turn("default"), false},
		"Gemini reads":             {gemini("read_file", ""), true},
		"Gemini is turned down":    {gemini("exit_plan_mode", "Plan rejected."), true},
		"Gemini is approved":       {gemini("exit_plan_mode", "Plan approved. Switching."), false},
		"Gemini has a shell again": {gemini("run_shell_command", ""), false},
	} {
		if s := session(t, c.transcript); s.Planning() != c.want || lastMessage(t, s) != "All tests pass." {
			t.Errorf("%s: planning = %v", name, s.Planning())
		}
	}
}
