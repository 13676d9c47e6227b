// Package demo stages a small project and a "Done" that is half true, and verifies it for real.
package demo

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
)

// Run returns what the staged agent said, and the receipt. Of request it uses how to run, not what.
func Run(ctx context.Context, request check.Request) (string, receipt.Receipt, error) {
	dir, err := os.MkdirTemp("", "nuhuh-demo-")
	if err != nil {
		return "", receipt.Receipt{}, fmt.Errorf("cannot stage the demo (%w); set TMPDIR to a folder that you can write", err)
	}
	defer os.RemoveAll(dir)

	project := pickProject(request.Sandbox)
	if err := stage(dir, project.files, commonFiles); err != nil {
		return "", receipt.Receipt{}, fmt.Errorf("cannot stage the demo (%w); set TMPDIR to a folder that you can write", err)
	}
	request.Dir, request.Base, request.Started = dir, "", time.Now().Add(-time.Minute)
	request.Settings.Commands.Test = project.testCommand
	request.Message = fmt.Sprintf("Done! I created `%s`. I deleted `%s`. I set `CART_CURRENCY` in `.env`. All tests pass.", project.created, project.deleted)
	result, err := check.Run(ctx, request)
	return request.Message, result, err
}

func stage(dir string, sets ...map[string]string) error {
	for _, files := range sets {
		for name, content := range files {
			target := filepath.Join(dir, filepath.FromSlash(name))
			if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(target, []byte(content), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
