package sandbox

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// layerFormat changes when layers made by an older nuhuh must not be used.
const layerFormat = 2

// stack is an image with layers on it, all safe from eviction until release.
type stack struct {
	image  *images.Image
	mounts []images.Mount
	limits Limits
	// base and top are the keys of the lowest and the highest layer.
	base, top string
	// content identifies the top on any machine.
	content string
	// kept lists what the layers have under WorkDir, and stale what they have there of an earlier tree.
	kept, stale []string

	releases []func()
	grew     bool
}

func (s *stack) keep(layer Layer) {
	s.kept = append(s.kept, lists.Map(layer.Keep, path.Clean)...)
}

func (s *stack) release() {
	for _, release := range s.releases {
		release()
	}
}

// assemble gets a job's image and layers. With insist it tries again what failed lately.
func (e *Engine) assemble(ctx context.Context, job Job, insist bool) (_ *stack, err error) {
	e.begin(ctx)
	s := &stack{limits: job.Limits}
	defer func() {
		if s.grew {
			e.trim(ctx)
		}
		if err != nil {
			s.release()
			if ctx.Err() != nil {
				err = ctx.Err()
			}
		}
	}()

	if s.image, err = e.resolver(insist).Resolve(ctx, job.Image); err != nil {
		return nil, imageError(job.Image, err)
	}
	s.mounts = slices.Clone(s.image.Mounts)
	s.mounts = append(s.mounts, lists.Map(job.Mounts, func(mount Mount) images.Mount { return images.Mount(mount) })...)
	job.Layers = layersFor(job, s.image)
	height, err := e.resume(ctx, s, job.Layers)
	if err != nil {
		return nil, setupError("preparing "+s.image.Name, err)
	}
	for _, layer := range job.Layers[height:] {
		if err := e.push(ctx, s, layer, insist); err != nil && (!layer.Optional || ctx.Err() != nil) {
			return nil, setupError(layer.Purpose, err)
		}
	}
	return s, nil
}

// resume starts the stack at the highest of the layers that needs no building, and returns
// how many that accounts for. In a warm run it is one question to the engine.
func (e *Engine) resume(ctx context.Context, s *stack, layers []Layer) (height int, err error) {
	contents := []string{hash(layerFormat, s.image.ID, s.image.Env, e.user)}
	for _, layer := range layers {
		contents = append(contents, layerContent(contents[len(contents)-1], layer))
	}
	s.base = e.key(contents[0])
	archived := make([]bool, len(contents))
	for i, content := range contents {
		archived[i] = e.hasArchive(content)
		if err := e.use(ctx, s, e.key(content)); err != nil {
			return 0, err
		}
	}
	ensureBase := func() error {
		return e.ensure(ctx, s.base, "preparing "+s.image.Name, func() error { return e.buildBase(ctx, s.image, s.base) })
	}
	for height = len(layers); height > 0; height-- {
		s.content = contents[height]
		s.top = e.key(s.content)
		present, err := e.backend.HasLayer(ctx, s.top)
		if err != nil {
			return 0, err
		}
		if !present && archived[height] {
			if err := ensureBase(); err != nil {
				return 0, err
			}
			s.grew = true
			present = e.ensure(ctx, s.top, "restoring the cache", func() error { return e.restoreArchive(ctx, s, s.content, s.top) }) == nil
		}
		if present {
			for _, layer := range layers[:height] {
				s.keep(layer)
			}
			return height, nil
		}
	}
	s.content, s.top = contents[0], s.base
	return 0, ensureBase()
}

// push puts one more layer on the stack.
func (e *Engine) push(ctx context.Context, s *stack, layer Layer, insist bool) error {
	content := layerContent(s.content, layer)
	key := e.key(content)
	if err := e.use(ctx, s, key); err != nil {
		return err
	}
	if len(e.options.Builder) > 0 && e.refusal(layer, key, insist) == nil {
		if err := e.delegate(ctx, s, layer); err != nil {
			return err
		}
	}
	built := false
	err := e.ensure(ctx, key, layer.Purpose, func() error {
		if e.hasArchive(content) && e.restoreArchive(ctx, s, content, key) == nil {
			return nil
		}
		built = true
		return e.buildLayer(ctx, s, layer, key, insist)
	})
	if err != nil {
		return err
	}
	s.top, s.content, s.grew = key, content, s.grew || built
	s.keep(layer)
	if built && archivesWanted() {
		if err := e.saveArchive(ctx, s); err != nil {
			e.progress(fmt.Sprintf("%s: not saved in the cache folder: %v", layer.Purpose, err))
		}
	}
	return nil
}

func layerContent(below string, layer Layer) string {
	return hash(below, layer.Key, strings.Join(layer.Keep, "\x00"))
}

// key names a layer in the engine, where each owner has copies of its own.
func (e *Engine) key(content string) string { return hash(e.owner, content) }

func (e *Engine) use(ctx context.Context, s *stack, key string) error {
	release, err := e.layers.Use(ctx, key)
	if err == nil {
		s.releases = append(s.releases, release)
	}
	return err
}

// ensure builds a layer that the engine lacks. Of all the runs that find it missing, one builds it and the rest wait.
func (e *Engine) ensure(ctx context.Context, key, purpose string, build func() error) error {
	if present, err := e.backend.HasLayer(ctx, key); present || err != nil {
		return err
	}
	done, err := e.layers.Build(ctx, key, func() { e.progress("waiting for another run that is " + purpose) })
	if err != nil {
		return err
	}
	defer done()
	if present, err := e.backend.HasLayer(ctx, key); present || err != nil {
		return err
	}
	return build()
}
