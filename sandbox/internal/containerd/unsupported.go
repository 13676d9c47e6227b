//go:build !linux

package containerd

import (
	"context"
	"errors"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Dial fails: a container's streams are named pipes on containerd's own machine.
func Dial(context.Context, string) (backend.Backend, error) {
	return nil, errors.New("containerd can be used from Linux only")
}
