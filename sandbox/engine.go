package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/opencontainers/go-digest"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/docker"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/ledger"
)

const defaultCacheBytes = 10 << 30

// Options says which engine to use, and how.
type Options struct {
	// Engine is "docker" (which takes in Podman), "containerd", or "" for either.
	Engine string
	// Offline forbids pulls, and the building of layers that need the network.
	Offline bool
	// CacheBytes caps the layers. Zero means 10 GiB.
	CacheBytes int64
	// Progress, if set, is told of slow work, one call at a time.
	Progress func(line string)
	// Builder, if set, is the command line of a program that calls Build. Layers are then
	// built there, so that one which outlasts a job's deadline is still finished.
	Builder []string
	// SkipWait has Run return as soon as the last step has ended, where the engine then removes the container by itself.
	SkipWait bool
}

// Engine is the Runner that works in throwaway containers.
type Engine struct {
	backend backend.Backend
	info    backend.Info
	options Options

	cacheRoot string
	// layers is shared by all engines of a kind, since one may have several addresses; leases is for this address.
	layers, leases ledger.Ledger
	// owner marks all that this user's cache folder has in the engine. The machine's name is
	// no part of it: laptops and CI jobs change theirs, and would abandon their layers.
	owner string
	// user is the ID that steps run as.
	user int

	session  string
	begun    sync.Once
	endLease func(tidy bool)
	sweeping sync.WaitGroup
	// untidy is set once a container may have been left behind.
	untidy atomic.Bool

	progressMutex sync.Mutex
}

// CacheRoot returns nuhuh's cache folder: $NUHUH_CACHE_DIR, or else nuhuh in the user's own. It may not exist yet.
func CacheRoot() (string, error) {
	if dir := os.Getenv("NUHUH_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no cache folder (%w); set NUHUH_CACHE_DIR", err)
	}
	return filepath.Join(dir, "nuhuh"), nil
}

// Connect finds an engine. One that the user named, in DOCKER_HOST, a Docker
// context or CONTAINERD_ADDRESS, is the only one tried. The caller must Close it.
func Connect(ctx context.Context, options Options) (*Engine, error) {
	root, err := CacheRoot()
	if err != nil {
		return nil, err
	}
	found, err := discover(ctx, options.Engine)
	if err != nil {
		return nil, err
	}
	info := found.Info()
	options.CacheBytes = cmp.Or(options.CacheBytes, defaultCacheBytes)
	return &Engine{
		backend: found, info: info, options: options,
		cacheRoot: root,
		layers:    ledger.Ledger(filepath.Join(root, "layers", info.Kind)),
		leases:    ledger.Ledger(filepath.Join(root, "engines", hash(info.Kind, info.Address))),
		owner:     hash(os.Getuid(), root),
		user:      containerUser(info),
		session:   strings.ToLower(rand.Text()),
	}, nil
}

// Close waits for housekeeping and drops the connection. No job may be running.
func (e *Engine) Close() error {
	e.sweeping.Wait()
	if e.endLease != nil {
		e.endLease(!e.untidy.Load())
	}
	return e.backend.Close()
}

// SharesDisk reports whether the engine sees this machine's files, as Mounts and the host-toolchain image need.
func (e *Engine) SharesDisk() bool { return e.info.SharesDisk }

// Describe names the engine, its address and its platform.
func (e *Engine) Describe() string {
	return fmt.Sprintf("%s %s at %s, linux/%s", e.info.Kind, e.info.Version, e.info.Address, e.info.Architecture)
}

// Run runs the job's steps in one container, after getting its image and layers.
func (e *Engine) Run(ctx context.Context, job Job) (Report, error) {
	stack, sides, err := e.assembleAll(ctx, job, false)
	if err != nil {
		return Report{}, err
	}
	defer stack.release()
	if job.Tree = e.layTree(ctx, stack, job.Tree); len(job.Services) > 0 {
		return e.runServed(ctx, stack, sides, job)
	}
	t := task{tree: job.Tree, steps: job.Steps, env: job.Env, network: job.Network}
	if job.More != nil && len(job.Steps) > 0 {
		t.more = job.more
	}
	results, err := e.execute(ctx, stack, t)
	if err != nil {
		return Report{}, err
	}
	return Report{Results: results, Place: new(e.place(stack.image))}, nil
}

// Prepare gets the job's image, layers and services, and runs none of its steps. Unlike
// Run, it tries again what failed a short while ago.
func (e *Engine) Prepare(ctx context.Context, job Job) (Place, error) {
	stack, _, err := e.assembleAll(ctx, job, true)
	if err != nil {
		return Place{}, err
	}
	defer stack.release()
	e.layTree(ctx, stack, job.Tree)
	return e.place(stack.image), nil
}

// Locate says which image a job would get, without pulling. Digest is empty for one that would be pulled.
func (e *Engine) Locate(ctx context.Context, spec images.Spec) (Place, error) {
	image, err := e.resolver(false).Locate(ctx, spec)
	if err != nil {
		return Place{}, imageError(spec, err)
	}
	return e.place(image), nil
}

func (e *Engine) check(job Job) error {
	if len(job.Mounts) > 0 && !e.SharesDisk() {
		return fmt.Errorf("%s cannot be mounted, because the engine does not share this machine's disk; use a local engine", job.Mounts[0].Source)
	}
	if slices.ContainsFunc(job.Mounts, func(m Mount) bool { return !filepath.IsAbs(m.Source) || !strings.HasPrefix(m.Target, "/") }) {
		return errors.New("a mount's source and target must be absolute paths")
	}
	if job.Network && len(job.Services) > 0 {
		return errors.New("services would open their ports on this machine's network; ask for one or the other")
	}
	for _, layer := range job.Layers {
		if err := checkSteps(layer.Steps, nil); err != nil {
			return err
		}
	}
	return checkSteps(job.Steps, job.Env)
}

// begin readies the engine for its first container. The sweep runs beside the job, which need not wait for it.
func (e *Engine) begin(ctx context.Context) {
	e.begun.Do(func() {
		steady, cancel := backend.Cleanup(ctx)
		if end, err := e.leases.Lease(steady, e.session); err == nil {
			e.endLease = end
		}
		if engine, ok := e.backend.(*docker.Engine); ok {
			engine.KeepHostsIn(string(e.leases))
		}
		e.sweeping.Go(func() {
			defer cancel()
			// What this sweep cannot remove, the next one finds again.
			_, _ = e.sweep(steady)
		})
	})
}

func (e *Engine) resolver(insist bool) images.Resolver {
	return images.Resolver{
		Store: e.backend, SharesDisk: e.SharesDisk(), Offline: e.options.Offline,
		StateDir: e.pullsDir(), Insist: insist, Progress: e.progress,
	}
}

func (e *Engine) pullsDir() string { return filepath.Join(string(e.leases), "pulls") }

func imageError(spec images.Spec, err error) error {
	return &SetupError{Purpose: "pulling " + cmp.Or(spec.Reference, "an image"), Err: err}
}

func (e *Engine) place(image *images.Image) Place {
	return Place{Engine: e.info.Kind, Image: image.Name, Digest: image.Digest}
}

func (e *Engine) progress(line string) {
	if e.options.Progress != nil {
		e.progressMutex.Lock()
		defer e.progressMutex.Unlock()
		e.options.Progress(line)
	}
}

// hash returns a name that changes with any of its parts.
func hash(parts ...any) string {
	return digest.FromString(fmt.Sprintf("%#v", parts)).Encoded()[:32]
}
