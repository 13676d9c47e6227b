// Package clients is the one list of the agent clients that nuhuh knows.
package clients

import (
	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/claude"
	"github.com/nuhuh-dev/nuhuh/internal/agent/codex"
	"github.com/nuhuh-dev/nuhuh/internal/agent/copilot"
	"github.com/nuhuh-dev/nuhuh/internal/agent/cursor"
	"github.com/nuhuh-dev/nuhuh/internal/agent/gemini"
	"github.com/nuhuh-dev/nuhuh/internal/agent/opencode"
	"github.com/nuhuh-dev/nuhuh/internal/agent/qwen"
)

// All returns them. A new one goes last.
func All() agent.Clients {
	return agent.Clients{claude.Client, codex.Client, gemini.Client, copilot.Client, qwen.Client, opencode.Client, cursor.Client}
}
