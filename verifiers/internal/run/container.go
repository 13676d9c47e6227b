package run

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// historyMount is where a container finds the repository's objects.
const historyMount = "/sandbox-history"

// Environment returns what a container needs for a recipe, with the user's choice of image.
func (s Settings) Environment(ctx context.Context, recipe Recipe) (toolchain.Environment, error) {
	checks := lists.Map(recipe.Steps, func(step Step) toolchain.Check { return step.Check })
	environment, err := recipe.Project.Environment(ctx, checks, toolchain.Trust{Credentials: !s.PullRequest, Variables: s.Variables})
	// Below the project's own layers, they outlive a change to those.
	for _, step := range recipe.Steps {
		for _, layer := range step.Supplies {
			if !slices.ContainsFunc(environment.Layers, func(other sandbox.Layer) bool { return other.Key == layer.Key }) {
				environment.Layers = slices.Insert(environment.Layers, 0, layer)
			}
		}
	}
	environment.Prepare = recipe.Services().prepare(s.withSetup(recipe.Project, environment.Prepare))
	if reference := cmp.Or(s.Images[recipe.Project.Toolchain()], s.Images[""]); reference != "" {
		environment.Image = images.Spec{Reference: reference, Configured: true}
	}
	return environment, err
}

// containerJob returns a job with its set-up steps only, and the environment that it was made from.
func (r Runner) containerJob(ctx context.Context, recipe Recipe, tree sandbox.Tree, engine Engine) (sandbox.Job, toolchain.Environment, error) {
	environment, err := r.Environment(ctx, recipe)
	if err != nil {
		return sandbox.Job{}, environment, err
	}
	tree.Added = map[string][]byte{}
	if recipe.Base == nil {
		r.addWithUnixLineEnds(ctx, tree.Added)
		tree.Lasting = work.Without(tree.Files, r.Tree.Untracked)
		tree.Files = slices.Concat(tree.Files, r.Tree.Included(r.Include))
	}
	tree.Optional = lists.Filter(r.Tree.Untracked, toolchain.IsStray)
	for i := range environment.Layers {
		environment.Layers[i].Tree.Optional = tree.Optional
	}
	maps.Copy(tree.Added, environment.Added)
	maps.Copy(tree.Added, recipe.Overlay)
	job := sandbox.Job{
		Tree: tree, Steps: slices.Clone(environment.Setup), Env: slices.Clone(environment.Env),
		Image: environment.Image, Layers: environment.Layers, Services: recipe.Services().List, Network: r.Network, Limits: r.Limits,
	}
	if !r.Network {
		job.Env = append(job.Env, toolchain.OfflineVariables()...)
	}
	for _, name := range r.Variables {
		if value, set := os.LookupEnv(name); set {
			job.Env = append(job.Env, name+"="+value)
		}
	}
	return job, environment, r.addRepository(ctx, &job, recipe.Base != nil, engine)
}

// addWithUnixLineEnds adds the files that git gave CRLF on this machine, as a checkout on Linux has them.
// A script that ends its lines in CRLF does not start in a container, while the base's copy does, so the work would get the blame.
func (r Runner) addWithUnixLineEnds(ctx context.Context, files map[string][]byte) {
	if r.Tree.Repo == nil {
		return
	}
	names, _ := r.Tree.Repo.ConvertedToCRLF(ctx) // without the list, the files are copied as they are
	for _, name := range names {
		if content, err := r.Tree.Disk.ReadFile(name); err == nil {
			files[name] = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
		}
	}
}

// addRepository lets tests that call git find one.
func (r Runner) addRepository(ctx context.Context, job *sandbox.Job, atBase bool, engine Engine) error {
	if r.Tree.Repo == nil {
		return nil
	}
	commit, mountedAt := r.Tree.Base.Head, ""
	if atBase {
		commit = r.Tree.Base.Commit
	}
	if engine.SharesDisk() {
		mountedAt = historyMount
	}
	standIn, err := r.Tree.Repo.StandIn(ctx, commit, !atBase, mountedAt)
	if err != nil {
		return fmt.Errorf("copying the repository for the container: %w", err)
	}
	maps.Copy(job.Tree.Added, standIn.Files)
	if standIn.Objects != "" {
		job.Mounts = append(job.Mounts, sandbox.Mount{Source: standIn.Objects, Target: historyMount})
	}
	return nil
}
