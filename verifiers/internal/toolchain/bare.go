package toolchain

import (
	"cmp"
	"context"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Bare returns the root as a project with no toolchain, in which configured commands can run. It has the fallback's image.
func Bare(src Source) Project {
	return bareProject{project.NewCheckout(src, kinds()).Site(kinds()[len(kinds())-1].Name, ".")}
}

type bareProject struct{ project.Site }

func (bareProject) Toolchain() string { return "" }

func (bareProject) HasSuite() bool { return false }

func (bareProject) Command(_ context.Context, check Check, _ bool) (Command, error) {
	return Command{}, verdict.NoCommand.Because("no %s command was found; set one in .nuhuh.toml", check)
}

func (p bareProject) Environment(context.Context, []Check, Trust) (Environment, error) {
	return Environment{Image: p.Spec(nil)}, nil
}

func (p bareProject) Obstacle(output []byte, exitCode int, sandboxed bool) *verdict.Cause {
	r := p.RedRun(output, exitCode, sandboxed)
	return cmp.Or(r.MissingProgram(nil), r.MissingSystemLibrary(), r.MissingTool())
}
