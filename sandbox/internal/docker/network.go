package docker

import (
	"context"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/network"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// networkFor chooses for a container that has the network. Tests look for their services on localhost, and a fetch may
// look for its proxy there, which a bridge does not reach. In a virtual machine the host's network has the ports that
// other containers publish, and with some engines this machine's too. Another machine's services are never opened so.
func (e *Engine) networkFor(ctx context.Context, c backend.Container) container.NetworkMode {
	if (c.Keep == nil || c.Loopback) && e.nearby && !e.info.RemapsUsers {
		return "host"
	}
	if _, err := e.client.NetworkInspect(ctx, "bridge", network.InspectOptions{}); errdefs.IsNotFound(err) {
		return "host"
	}
	return "default"
}
