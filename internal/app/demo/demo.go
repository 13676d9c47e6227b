// Package demo stages a small project and a "Done" that is half true, and verifies it for real.
package demo

import (
	"context"
	_ "embed"
	"fmt"
	"maps"
	"os"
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

// Run returns what the staged agent said, and the receipt. Of request it uses how to run, not what.
func Run(ctx context.Context, request check.Request) (string, receipt.Receipt, error) {
	var demos struct {
		Choices  []choice
		Common   map[string]string
		Projects map[string]struct {
			Created, Deleted string
			Files            map[string]string
		}
	}
	if err := toml.Unmarshal(projectsFile, &demos); err != nil {
		return "", receipt.Receipt{}, err
	}
	chosen := demos.Choices[slices.IndexFunc(demos.Choices, func(c choice) bool {
		return (request.Sandbox || !c.Sandbox) && len(lists.Filter(c.Needs, hostpath.OnPath)) == len(c.Needs)
	})]
	project := demos.Projects[chosen.Project]
	maps.Copy(project.Files, demos.Common)

	dir, err := os.MkdirTemp("", "nuhuh-demo-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = filetree.Write(dir, project.Files)
	}
	if err != nil {
		return "", receipt.Receipt{}, fmt.Errorf("cannot stage the demo (%w); set TMPDIR to a folder that you can write", err)
	}
	request.Dir, request.Base, request.Started = dir, "", time.Now().Add(-time.Minute)
	request.Settings.Commands.Test = chosen.Test
	request.Message = fmt.Sprintf("Done! I created `%s`. I deleted `%s`. I set `CART_CURRENCY` in `.env`. All tests pass.", project.Created, project.Deleted)
	result, err := check.Run(ctx, request)
	return request.Message, result, err
}
