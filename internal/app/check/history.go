package check

import (
	"iter"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// history is a session as the verifiers take it.
type history struct{ *agent.Session }

func (h history) Commands() iter.Seq2[verifiers.AgentCommand, error] {
	return func(yield func(verifiers.AgentCommand, error) bool) {
		for command, err := range h.Session.Commands() {
			if !yield(verifiers.AgentCommand(command), err) {
				return
			}
		}
	}
}
