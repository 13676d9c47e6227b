package images

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/opencontainers/go-digest"
)

// retryAfter is how long the host-toolchain image stands in after a failed pull before the next try.
const retryAfter = 6 * time.Hour

// stallLimit ends a pull that gets no further. Tests shorten it.
var stallLimit = 90 * time.Second

var errStalled = errors.New("the registry stopped answering")

func (r Resolver) pull(ctx context.Context, name string) (*Image, error) {
	r.Progress("pulling " + name)
	login := findLogin(ctx, name)
	err := r.pullAs(ctx, name, login)
	if err != nil && login != (Login{}) && ctx.Err() == nil && !errors.Is(err, errStalled) {
		// Registries refuse a stale login even for a public image.
		if r.pullAs(ctx, name, Login{}) == nil {
			err = nil
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		r.note(name, failed)
		return nil, err
	}
	_ = os.Remove(r.noteFile(name, failed))
	r.note(name, pulled)
	image, err := r.inspect(ctx, name)
	if image == nil && err == nil {
		err = errors.New("the engine does not have the image after pulling it")
	}
	return image, err
}

func (r Resolver) pullAs(ctx context.Context, name string, login Login) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(errStalled) })
	defer stall.Stop()

	var shown time.Time
	err := r.Store.Pull(ctx, name, login, func(done, total int64) {
		stall.Reset(stallLimit)
		if total > 0 && time.Since(shown) >= time.Second {
			shown = time.Now()
			r.Progress(fmt.Sprintf("pulling %s: %.1f of %.1f MB", name, float64(done)/1e6, float64(total)/1e6))
		}
	})
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// What is remembered of a pull.
const failed, pulled = ".failed", ".pulled"

func (r Resolver) noteFile(name, outcome string) string {
	return filepath.Join(r.StateDir, digest.FromString(name).Encoded()[:32]+outcome)
}

// note only helps later runs, so it may fail itself.
func (r Resolver) note(name, outcome string) {
	if os.MkdirAll(r.StateDir, 0o700) == nil {
		_ = os.WriteFile(r.noteFile(name, outcome), []byte(name), 0o600)
	}
}

func (r Resolver) failedLately(name string) bool {
	info, err := os.Stat(r.noteFile(name, failed))
	return err == nil && time.Since(info.ModTime()).Abs() < retryAfter
}
