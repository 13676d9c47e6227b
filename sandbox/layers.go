package sandbox

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/docker/go-units"
)

// optionalRetry is how long an optional layer is left alone after its steps failed.
const optionalRetry = time.Hour

var errOffline = errors.New("it is not cached and nuhuh is offline; run `nuhuh prepare` with a network")

// refusal says why a layer is not even tried, or is nil.
func (e *Engine) refusal(layer Layer, key string, insist bool) error {
	if layer.Network && e.options.Offline {
		return errOffline
	}
	if layer.Optional && !insist && time.Since(e.layers.LastFailed(key)).Abs() < optionalRetry {
		return errors.New("it failed a short while ago")
	}
	return nil
}

// buildLayer runs a layer's steps on the stack, and keeps the container as key if all succeed.
func (e *Engine) buildLayer(ctx context.Context, s *stack, layer Layer, key string, insist bool) error {
	if err := e.refusal(layer, key, insist); err != nil {
		return err
	}
	e.progress(layer.Purpose)
	if layer.Borrows != nil {
		err := e.borrow(ctx, s, *layer.Borrows, key, insist)
		if err != nil && ctx.Err() == nil && !e.options.Offline {
			e.layers.NoteFailure(key)
		}
		return err
	}
	if layer.Network {
		layer = e.fetching(ctx, layer)
	}
	results, err := e.execute(ctx, s, task{
		tree: layer.Tree, steps: layer.Steps, network: layer.Network, loopback: layer.Loopback,
		private: layer.Private, layer: key, keep: slices.Concat(s.kept, layer.Keep),
	})
	if err != nil {
		return err
	}
	for i, result := range results {
		if result.Ending != Exited || result.ExitCode != 0 {
			e.layers.NoteFailure(key)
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
		if result.EngineMemory > 0 {
			return fmt.Errorf("%s ran out of memory, of which the engine has %s; give its machine more", program, units.BytesSize(float64(result.EngineMemory)))
		}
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
