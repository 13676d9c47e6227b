package toolchain

import (
	"context"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Bare returns the root as a project with no toolchain, in which configured commands can run.
func Bare(src Source) Project { return bareProject{site{newCheckout(src), "."}} }

type bareProject struct{ site }

func (bareProject) Toolchain() string { return "" }

func (bareProject) Command(_ context.Context, check Check, _ bool) (Command, error) {
	return Command{}, verdict.NoCommand.Because("no %s command was found; set one in .nuhuh.toml", check)
}

func (p bareProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.spec(makeKind(), nil)}, nil
}

func (p bareProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.redRun(output, exitCode, sandboxed)
	return firstOf(func() *verdict.Cause { return r.missingProgram(nil) }, r.missingSystemLibrary, r.missingPythonTool)
}
