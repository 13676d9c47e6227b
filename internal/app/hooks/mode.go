package hooks

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// Choice is where the user wants checks to run. With neither Sandbox nor Host, it depends on whether an engine answers.
type Choice struct {
	Sandbox, Host bool
	// Engine is "docker", "containerd", or "" for whichever answers.
	Engine string
}

// Resolve decides where the hook runs its checks, and says so in a sentence.
func (m *Mode) Resolve(ctx context.Context, choice Choice) (string, error) {
	switch {
	case m.Audit && (choice.Sandbox || m.Implied):
		return "", errors.New("--audit runs nothing, so it takes neither --sandbox nor --implied; drop one")
	case m.Audit:
		return "Claims about tests are compared with the output that the agent saw. Nothing is run.", nil
	case choice.Host:
		return "Checks run on this machine, with no sandbox.", nil
	}
	engine, err := sandbox.Connect(ctx, sandbox.Options{Engine: choice.Engine})
	if err != nil {
		if choice.Sandbox {
			return "", err
		}
		return "Checks run on this machine, since no container engine answered. Start one and run `nuhuh init` again for the sandbox.", ctx.Err()
	}
	defer engine.Close()
	m.Sandbox = cmp.Or(choice.Engine, "auto")
	return fmt.Sprintf("Checks run in the sandbox (%s). Run `nuhuh prepare` so that the first one need not wait for a pull.", engine.Describe()), nil
}
