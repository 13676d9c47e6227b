package hooks

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// inRepository returns the repository around dir and a file's name in it, or nil if git cannot see the file.
func inRepository(ctx context.Context, dir, path string) (*gitread.Repo, string) {
	repo, err := gitread.Open(ctx, dir)
	if err != nil {
		return nil, ""
	}
	if name, err := filepath.Rel(hostpath.Resolved(repo.Root), hostpath.Resolved(path)); err == nil && filepath.IsLocal(name) {
		return repo, filepath.ToSlash(name)
	}
	return nil, ""
}

func isTracked(ctx context.Context, dir, path string) bool {
	repo, name := inRepository(ctx, dir, path)
	return repo != nil && repo.IsTracked(ctx, name)
}

// exclude has this clone's git ignore a file, or see it again. The lines go first, so that taking them out leaves the list as it was.
func exclude(ctx context.Context, dir, path string, isExcluded bool) error {
	repo, name := inRepository(ctx, dir, path)
	if repo == nil {
		return nil
	}
	lines := []byte("# nuhuh init\n/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name) + "\n")
	list := repo.ExcludeFile()
	text, _ := os.ReadFile(list)
	switch {
	case bytes.Contains(text, lines) == isExcluded:
		return nil
	case isExcluded:
		rest := bytes.TrimPrefix(text, []byte("\ufeff"))
		text = slices.Concat(text[:len(text)-len(rest)], lines, rest)
	default:
		text = bytes.Replace(text, lines, nil, 1)
	}
	if len(text) == 0 {
		defer os.Remove(filepath.Dir(list)) // Only if it is empty.
		return os.Remove(list)
	}
	err := os.MkdirAll(filepath.Dir(list), 0o755)
	if err == nil {
		err = os.WriteFile(list, text, 0o644)
	}
	if err == nil && isExcluded && repo.Includes(ctx, name) {
		err = fmt.Errorf("a rule in a .gitignore takes %s back in", name)
	}
	return err
}
