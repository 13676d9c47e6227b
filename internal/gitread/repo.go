// Package gitread reads a repository without running anything that the
// repository configures, and without writing to it.
package gitread

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// ErrNoRepository means that the folder is outside git, or git is not installed.
var ErrNoRepository = errors.New("not a git repository")

// Repo is one working tree.
type Repo struct {
	// Root is the working tree's top folder.
	Root string

	gitDir    string
	commonDir string
	config    map[string][]string
	overrides [][2]string
}

// Top returns the top of the working tree around dir, without starting git.
func Top(dir string) (string, bool) {
	top := lists.Find(hostpath.Ancestry(dir), func(folder string) bool {
		// A stray empty .git folder is no repository; a worktree's .git is a file.
		info, err := os.Stat(filepath.Join(folder, ".git"))
		if err == nil && info.IsDir() {
			_, err = os.Lstat(filepath.Join(folder, ".git", "HEAD"))
		}
		return err == nil
	})
	return top, top != ""
}

// Open opens the working tree around dir, which must be absolute.
func Open(ctx context.Context, dir string) (*Repo, error) {
	root, found := Top(dir)
	if _, err := exec.LookPath("git"); err != nil || !found {
		return nil, ErrNoRepository
	}
	r := &Repo{Root: root, gitDir: filepath.Join(root, ".git"), overrides: [][2]string{
		{"core.fsmonitor", "false"},
		{"core.hooksPath", os.DevNull},
		{"log.showSignature", "false"},
		{"protocol.allow", "never"}, // a partial clone would fetch what it lacks
	}}
	if err := r.readConfig(ctx); err != nil {
		return nil, err
	}
	r.commonDir = r.gitDir
	if hostpath.IsDir(r.gitDir) && pathIn(r.gitDir, "commondir") == "" {
		return r, nil
	}
	for flag, folder := range map[string]*string{"--git-dir": &r.gitDir, "--git-common-dir": &r.commonDir} {
		out, err := r.git(ctx, "rev-parse", "--path-format=absolute", flag)
		if err != nil {
			return nil, err
		}
		*folder = filepath.FromSlash(strings.TrimSuffix(out, "\n"))
	}
	return r, nil
}

// readConfig also switches off every filter driver, which git would run to compare a file.
func (r *Repo) readConfig(ctx context.Context) error {
	out, err := r.git(ctx, "config", "--list", "-z")
	if err != nil {
		return err
	}
	r.config = map[string][]string{}
	for _, entry := range records(out) {
		key, value, _ := strings.Cut(entry, "\n")
		r.config[key] = append(r.config[key], value)
		if strings.HasPrefix(key, "filter.") {
			r.overrides = append(r.overrides, [2]string{key, ""})
		}
	}
	// An older git passes over the overrides in silence, and would run the repository's filters.
	if r.setting("core.hookspath") != os.DevNull {
		return errors.New("this git cannot be kept from running what a repository configures; install git 2.31 or later")
	}
	return nil
}

func (r *Repo) setting(key string) string {
	values := r.config[key]
	if len(values) == 0 {
		return ""
	}
	return values[len(values)-1]
}

func (r *Repo) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "--work-tree=" + r.Root}, args...)...)
	cmd.Dir = r.Root
	for _, variable := range os.Environ() {
		// GIT_DIR and its kin, as set inside a git hook, would redirect every read.
		if !strings.HasPrefix(variable, "GIT_") || isConfigLocation(variable) {
			cmd.Env = append(cmd.Env, variable)
		}
	}
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none",
		"GIT_TERMINAL_PROMPT=0", "GIT_CONFIG_COUNT="+strconv.Itoa(len(r.overrides)))
	for i, override := range r.overrides {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, override[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, override[1]))
	}
	return cmd
}

func isConfigLocation(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return name == "GIT_CONFIG_GLOBAL" || name == "GIT_CONFIG_SYSTEM" || name == "GIT_CONFIG_NOSYSTEM"
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	return r.output(r.command(ctx, args...))
}

func (r *Repo) output(cmd *exec.Cmd) (string, error) {
	var stdout strings.Builder
	var stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		reason, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", fmt.Errorf("git could not read %s (%s: %w); run `git status` there and mend what it reports",
			r.Root, strings.TrimPrefix(reason, "fatal: "), err)
	}
	return stdout.String(), nil
}

// ask returns a one-line answer, or "" if git says by exit code 1 that there is none.
func (r *Repo) ask(ctx context.Context, args ...string) (string, error) {
	out, err := r.git(ctx, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// records splits the output of a -z option.
func records(out string) []string {
	return strings.FieldsFunc(out, func(c rune) bool { return c == 0 })
}
