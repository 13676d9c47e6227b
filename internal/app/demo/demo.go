// Package demo stages a small project and a "Done" that is half true, and verifies it for real.
package demo

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

//go:embed projects.toml
var projectsFile []byte

type choice struct {
	Project string
	Needs   []string
	Sandbox bool
	// Test is "" where nuhuh detects the command.
	Test string
}

// project has the files as they were committed before the agent's work, and those that it then wrote.
type project struct {
	Message    string
	Base, Work map[string]string
}

func (p project) stage(ctx context.Context, dir string) error {
	const then = "2026-01-01T00:00:00Z" // so that the receipt always names the same commit
	// An empty repository of its own, in case the temporary folder lies inside another.
	err := filetree.Write(dir, map[string]string{".git/HEAD": "ref: refs/heads/main\n", ".git/objects/.keep": "", ".git/refs/.keep": ""})
	if err = cmp.Or(err, filetree.Write(dir, p.Base)); err == nil && p.Base != nil {
		for _, args := range [][]string{{"add", "."}, {"-c", "user.name=Demo", "-c", "user.email=demo@example.com", "commit", "--message=Begin"}} {
			git := exec.CommandContext(ctx, "git", args...)
			// The user's own settings may sign commits or run hooks.
			git.Dir, git.Env = dir, []string{
				"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_AUTHOR_DATE=" + then, "GIT_COMMITTER_DATE=" + then,
			}
			err = cmp.Or(err, git.Run())
		}
	}
	return cmp.Or(err, filetree.Write(dir, p.Work))
}

// Run returns what the staged agent said, and the receipt. Of request it uses how to run, not what.
func Run(ctx context.Context, request check.Request) (string, receipt.Receipt, error) {
	var demos struct {
		Choices  []choice
		Projects map[string]project
	}
	if err := toml.Unmarshal(projectsFile, &demos); err != nil {
		return "", receipt.Receipt{}, err
	}
	chosen := demos.Choices[slices.IndexFunc(demos.Choices, func(c choice) bool {
		return (request.Sandbox || !c.Sandbox) && len(lists.Filter(c.Needs, hostpath.OnPath)) == len(c.Needs)
	})]
	project := demos.Projects[chosen.Project]

	dir, err := os.MkdirTemp("", "nuhuh-demo-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = project.stage(ctx, dir)
	}
	if err != nil {
		return "", receipt.Receipt{}, fmt.Errorf("cannot stage the demo (%w); set TMPDIR to a folder that you can write", err)
	}
	if request.Dir, request.Base, request.Started = dir, "", time.Now().Add(-time.Minute); project.Base != nil {
		request.Base = "HEAD"
	}
	request.Settings.Commands.Test = chosen.Test
	request.Message = project.Message
	result, err := check.Run(ctx, request)
	return request.Message, result, err
}
