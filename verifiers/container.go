package verifiers

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// historyMount is where a container finds the repository's objects.
const historyMount = "/sandbox-history"

// containerJob returns a job with its set-up steps only, and the folders that every step puts on its PATH.
func (v *verifier) containerJob(ctx context.Context, j *job, engine Engine) (sandbox.Job, []string, error) {
	var checks []toolchain.Check
	for _, r := range j.runs {
		checks = append(checks, r.check)
	}
	environment, err := v.environment(ctx, j.project, checks)
	if err != nil {
		return sandbox.Job{}, nil, err
	}
	settings := v.options.Sandbox
	spec := sandbox.Job{
		Tree:    sandbox.Tree{Root: j.tree.Root, Files: j.tree.Files, Added: map[string][]byte{}},
		Steps:   slices.Clone(environment.Setup),
		Env:     slices.Clone(environment.Env),
		Image:   environment.Image,
		Layers:  environment.Layers,
		Network: settings.Network,
		Limits:  settings.Limits,
	}
	for _, name := range settings.Variables {
		if value, set := os.LookupEnv(name); set {
			spec.Env = append(spec.Env, name+"="+value)
		}
	}
	if !j.isBase {
		maps.Copy(spec.Tree.Added, v.work.withUnixLineEnds(ctx))
	}
	maps.Copy(spec.Tree.Added, environment.Added)
	maps.Copy(spec.Tree.Added, j.tree.Added)
	if !j.isBase {
		spec.Tree.Files = slices.Concat(spec.Tree.Files, v.work.included(settings.Include))
	}
	return spec, environment.Path, v.addRepository(ctx, &spec, j, engine)
}

func (v *verifier) environment(ctx context.Context, project toolchain.Project, checks []toolchain.Check) (toolchain.Environment, error) {
	settings := v.options.Sandbox
	environment, err := project.Environment(ctx, checks, toolchain.Trust{Credentials: !v.options.Foreign, Variables: settings.Variables})
	if reference := cmp.Or(settings.Images[project.Toolchain()], settings.Images[""]); reference != "" {
		environment.Image = images.Spec{Reference: reference, Configured: true}
	}
	return environment, err
}

// addRepository lets tests that call git find one.
func (v *verifier) addRepository(ctx context.Context, spec *sandbox.Job, j *job, engine Engine) error {
	w := v.work
	if w.repo == nil {
		return nil
	}
	commit, mountedAt := w.head, ""
	if j.isBase {
		commit = w.base
	}
	if engine.SharesDisk() {
		mountedAt = historyMount
	}
	standIn, err := w.repo.StandIn(ctx, commit, !j.isBase, mountedAt)
	if err != nil {
		return fmt.Errorf("copying the repository for the container: %w", err)
	}
	maps.Copy(spec.Tree.Added, standIn.Files)
	if standIn.Objects != "" {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Source: standIn.Objects, Target: historyMount})
	}
	return nil
}

// included lists the ignored files that the user's globs let in.
func (w *Work) included(globs []string) []string {
	var files []string
	for _, glob := range globs {
		matches, _ := fs.Glob(w.disk.FS(), path.Clean(glob))
		for _, match := range matches {
			_ = fs.WalkDir(w.disk.FS(), match, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil:
				case strings.EqualFold(entry.Name(), ".git") && entry.IsDir(): // it holds remotes and their credentials
					return fs.SkipDir
				case !entry.IsDir() && w.isIgnored(name) && !strings.HasPrefix(name+"/", ".git/"):
					files = append(files, name)
				}
				return nil
			})
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
