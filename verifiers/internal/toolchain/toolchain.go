// Package toolchain finds a checkout's projects, and answers for all the toolchains together.
// Each toolchain is a package below this one, and package project holds what they share.
package toolchain

import (
	"sync"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/cargo"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/foreign"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/golang"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/gradle"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/makefile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/maven"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/node"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/python"
)

// toolchains is the one list of toolchains. Where several share a folder the earlier wins, so the fallback is last.
var toolchains = sync.OnceValue(func() *project.Toolchains {
	runnable := []project.Kind{node.Kind(), golang.Kind(), cargo.Kind(), python.Kind(), gradle.Kind(), maven.Kind(), makefile.Kind()}
	return project.Join(append(runnable, foreign.Kinds()...)...)
})

//nolint:revive // Package project describes them.
type (
	Check       = project.Check
	Source      = project.Source
	Project     = project.Project
	Command     = project.Command
	Part        = project.Part
	Trust       = project.Trust
	Environment = project.Environment
	Preparation = project.Preparation
	Omission    = project.Omission
)

// The checks, named as in the configuration.
const (
	Build     = project.Build
	Typecheck = project.Typecheck
	Lint      = project.Lint
	Format    = project.Format
	Test      = project.Test
)
