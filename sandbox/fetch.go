package sandbox

import (
	"context"
	"maps"
	"path"
	"slices"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/authorities"
)

// AuthoritiesFile holds the certificate authorities that this machine trusts, in PEM, for a layer with the network.
const AuthoritiesFile = PrivateDir + "/system-authorities.pem"

// redirect makes the private files name the machine outside a virtual one, where they name its loopback.
// An engine that has no such name, as in a pod, may well share the loopback itself.
const redirect = `getent hosts host.docker.internal >/dev/null 2>&1 || grep -qw host.docker.internal /etc/hosts || exit 0
find ` + PrivateDir + ` -type f -exec sed -i -E 's/(^|[^[:alnum:].-])(127\.0\.0\.1|localhost|\[::1\])($|[^[:alnum:].-])/\1host.docker.internal\3/g' {} +`

// fetching adds to a layer what it needs to reach out as this machine does. That is done only when it is built, as a keychain is slow to read.
func (e *Engine) fetching(ctx context.Context, layer Layer) Layer {
	private := map[string][]byte{path.Base(AuthoritiesFile): authorities.System(ctx)}
	maps.Copy(private, layer.Private)
	layer.Private = private
	if layer.Loopback && e.info.Elsewhere {
		layer.Steps = slices.Concat([]Step{{Args: []string{"sh", "-c", redirect}}}, layer.Steps)
	}
	return layer
}
