package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Resolve takes the user's choices from request, and says in a sentence where the hook will run its checks.
// With neither request.Sandbox nor onHost, that depends on whether an engine answers.
func (m *Mode) Resolve(ctx context.Context, request check.Request, onHost bool) (string, error) {
	m.Offline, m.Timeout = request.Offline, request.Settings.Timeout.Duration
	switch {
	case m.Audit && (request.Sandbox || m.Implied):
		return "", errors.New("--audit runs nothing, so it takes neither --sandbox nor --implied; drop one")
	case m.Audit:
		return "Claims about tests are compared with the output that the agent saw. Nothing is run.", nil
	case onHost:
		return "Checks run on this machine, with no sandbox.", nil
	}
	engine, err := sandbox.Connect(ctx, sandbox.Options{Engine: request.Engine})
	if err != nil {
		if request.Sandbox {
			return "", err
		}
		return "Checks run on this machine, since no container engine answered. Start one and run `nuhuh init` again for the sandbox.", ctx.Err()
	}
	defer engine.Close()
	m.Sandbox = cmp.Or(request.Engine, "auto")
	return fmt.Sprintf("Checks run in the sandbox (%s). Run `nuhuh prepare` so that the first one need not wait for a pull.", engine.Describe()), nil
}
