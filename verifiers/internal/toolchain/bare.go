package toolchain

import (
	"context"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/makefile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// Bare returns the root of a source that has no project, so that configured commands can run in it. It has make's image.
func Bare(src Source) Project {
	return bareProject{makefile.At(project.NewCheckout(src, toolchains()), ".")}
}

type bareProject struct{ Project }

func (bareProject) Toolchain() string { return "" }

func (bareProject) HasSuite() bool { return false }

func (bareProject) Command(_ context.Context, check Check, _ bool) (Command, error) {
	return Command{}, verdict.NoCommand.Because("no %s command was found; set one in .nuhuh.toml", check)
}
