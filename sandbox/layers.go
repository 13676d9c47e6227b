package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
)

const (
	// layerFormat changes when layers made by an older nuhuh must not be used.
	layerFormat = 1
	// optionalRetry is how long an optional layer is left alone after its steps failed.
	optionalRetry = time.Hour
)

var errOffline = errors.New("it is not cached and nuhuh is offline; run `nuhuh prepare` with a network")

// stack is an image with layers on it, all safe from eviction until release.
type stack struct {
	image  *images.Image
	mounts []images.Mount
	limits Limits
	// top is the key of the highest layer, and content the part of it that is the same on every machine.
	top, content string
	// kept lists what the layers have under WorkDir.
	kept []string

	releases []func()
	grew     bool
}

func (s *stack) release() {
	for _, release := range s.releases {
		release()
	}
}

// assemble gets a job's image and layers. With insist it tries again what failed lately.
func (e *Engine) assemble(ctx context.Context, job Job, insist bool) (_ *stack, err error) {
	if err := e.check(job); err != nil {
		return nil, err
	}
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
	for _, mount := range job.Mounts {
		s.mounts = append(s.mounts, images.Mount(mount))
	}
	purpose := "preparing " + s.image.Name
	err = e.push(ctx, s, hash(layerFormat, s.image.ID, s.image.Env, e.user), purpose, func(key string) error { return e.buildBase(ctx, s.image, key) })
	if err != nil {
		return nil, setupError(purpose, err)
	}
	for _, layer := range job.Layers {
		content := hash(s.content, layer.Key, layer.Keep)
		err := e.push(ctx, s, content, layer.Purpose, func(key string) error { return e.buildLayer(ctx, s, layer, key, insist) })
		switch {
		case err == nil:
			for _, name := range layer.Keep {
				s.kept = append(s.kept, path.Clean(name))
			}
		case !layer.Optional || ctx.Err() != nil:
			return nil, setupError(layer.Purpose, err)
		}
	}
	return s, nil
}

// push puts a layer on the stack. Of all the runs that find it missing, one builds it.
func (e *Engine) push(ctx context.Context, s *stack, content, purpose string, build func(key string) error) error {
	key := hash(e.owner, content)
	release, err := e.ledger.Use(ctx, key)
	if err != nil {
		return err
	}
	s.releases = append(s.releases, release)
	present, err := e.backend.HasLayer(ctx, key)
	if err == nil && !present {
		var done func()
		if done, err = e.ledger.Build(ctx, key, func() { e.progress("waiting for another run that is " + purpose) }); err != nil {
			return err
		}
		defer done()
		if present, err = e.backend.HasLayer(ctx, key); err == nil && !present {
			err = build(key)
			s.grew = s.grew || err == nil && s.top != ""
		}
	}
	if err == nil {
		s.top, s.content = key, content
	}
	return err
}

func (e *Engine) buildLayer(ctx context.Context, s *stack, layer Layer, key string, insist bool) error {
	if layer.Network && e.options.Offline {
		return errOffline
	}
	if layer.Optional && !insist && time.Since(e.ledger.LastFailed(key)).Abs() < optionalRetry {
		return errors.New("it failed a short while ago")
	}
	e.progress(layer.Purpose)
	results, err := e.execute(ctx, s, task{
		tree: layer.Tree, steps: layer.Steps, network: layer.Network,
		private: layer.Private, layer: key, keep: slices.Concat(s.kept, layer.Keep),
	})
	if err != nil {
		return err
	}
	for i, result := range results {
		if result.Ending != Exited || result.ExitCode != 0 {
			e.ledger.NoteFailure(key)
			return &SetupError{Purpose: layer.Purpose, Tail: result.Tail, Err: stepError(layer.Steps[i], result)}
		}
	}
	return nil
}

func stepError(step Step, result Result) error {
	program := path.Base(step.Args[0])
	switch result.Ending {
	case NotStarted:
		return fmt.Errorf("%s could not be started; use an image that has it", program)
	case TimedOut:
		return fmt.Errorf("%s did not finish in %s", program, step.timeout())
	case OutOfMemory:
		return fmt.Errorf("%s ran out of memory; raise the sandbox's limit", program)
	case OutOfProcesses:
		return fmt.Errorf("%s ran out of processes; raise the sandbox's limit", program)
	case OutOfDisk:
		return errDiskFull
	}
	return fmt.Errorf("%s exited with %d", program, result.ExitCode)
}

func setupError(purpose string, err error) error {
	if failed, ok := errors.AsType[*SetupError](err); ok {
		return failed
	}
	if mentionsFullDisk([]byte(err.Error())) {
		err = errDiskFull
	}
	return &SetupError{Purpose: purpose, Err: err}
}
