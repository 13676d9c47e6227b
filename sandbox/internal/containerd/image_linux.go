package containerd

import (
	"context"
	"io"
	"net/http"
	"sync"

	"github.com/containerd/containerd/v2/client"
	coreimages "github.com/containerd/containerd/v2/core/images"
	"github.com/containerd/containerd/v2/core/leases"
	"github.com/containerd/containerd/v2/core/remotes/docker"
	"github.com/containerd/containerd/v2/core/remotes/docker/config"
	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/opencontainers/image-spec/identity"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Pull only downloads; Inspect unpacks.
func (e *engine) Pull(ctx context.Context, name string, login images.Login, progress func(done, total int64)) error {
	named, err := reference.ParseDockerRef(name)
	if err != nil {
		return err
	}
	ctx, end, err := e.lease(ctx)
	if err != nil {
		return err
	}
	defer end()

	meter := &meter{report: progress}
	registry, _ := docker.DefaultHost(reference.Domain(named))
	hosts := config.ConfigureHosts(ctx, config.HostOptions{
		HostDir: config.HostDirFromRoot("/etc/containerd/certs.d"),
		Credentials: func(host string) (string, string, error) {
			if host != registry {
				// A mirror has no claim to the registry's login.
				return "", "", nil
			}
			return login.Username, login.Secret, nil
		},
		UpdateClient: func(web *http.Client) error {
			web.Transport = meteredTransport{web.Transport, meter}
			return nil
		},
	})
	_, err = e.client.Pull(ctx, named.String(),
		client.WithResolver(docker.NewResolver(docker.ResolverOptions{Hosts: authorizingInTurn(hosts)})),
		client.WithImageHandler(coreimages.HandlerFunc(func(_ context.Context, blob ocispec.Descriptor) ([]ocispec.Descriptor, error) {
			meter.add(0, blob.Size)
			return nil, nil
		})))
	return err
}

// authorizingInTurn lets one download at a time ask for a token. containerd's token cache (as of 2.4.3)
// is written outside its lock, a data race when a pull's first downloads start together.
func authorizingInTurn(hosts docker.RegistryHosts) docker.RegistryHosts {
	return func(name string) ([]docker.RegistryHost, error) {
		found, err := hosts(name)
		// A registry and its mirrors may share one cache.
		turn := new(sync.Mutex)
		for i := range found {
			found[i].Authorizer = serialAuthorizer{found[i].Authorizer, turn}
		}
		return found, err
	}
}

type serialAuthorizer struct {
	docker.Authorizer
	turn *sync.Mutex
}

func (a serialAuthorizer) Authorize(ctx context.Context, request *http.Request) error {
	a.turn.Lock()
	defer a.turn.Unlock()
	return a.Authorizer.Authorize(ctx, request)
}

// meter adds up a pull's downloads, which run side by side.
type meter struct {
	mutex       sync.Mutex
	done, total int64
	report      func(done, total int64)
}

func (m *meter) add(done, total int64) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.done += done
	m.total += total
	m.report(min(m.done, m.total), m.total)
}

type meteredTransport struct {
	next  http.RoundTripper
	meter *meter
}

func (t meteredTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = meteredBody{response.Body, t.meter}
	}
	return response, err
}

type meteredBody struct {
	io.ReadCloser
	meter *meter
}

func (b meteredBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.meter.add(int64(n), 0)
	return n, err
}

// Inspect gives the name of the image's top snapshot as its ID.
func (e *engine) Inspect(ctx context.Context, name string) (*images.Image, error) {
	ctx = e.scope(ctx)
	named, err := reference.ParseDockerRef(name)
	if err != nil {
		return nil, err
	}
	image, err := e.client.GetImage(ctx, named.String())
	var spec ocispec.Image
	if err == nil {
		spec, err = image.Spec(ctx)
	}
	var root string
	if err == nil {
		root, err = e.unpack(ctx, image)
	}
	// An image that lacks this platform, or some of its content, is as good as missing.
	if errdefs.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return &images.Image{ID: root, Digest: image.Target().Digest.String(), Env: spec.Config.Env, Program: backend.ProgramOf(spec.Config)}, nil
}

func (e *engine) unpack(ctx context.Context, image client.Image) (string, error) {
	layers, err := image.RootFS(ctx)
	if err != nil {
		return "", err
	}
	root := identity.ChainID(layers).String()
	// A lease spares only what is made under it, and a snapshot that is already there may be awaiting collection.
	if lease, ok := leases.FromContext(ctx); ok {
		snapshot := leases.Resource{ID: root, Type: "snapshots/" + e.snapshotter}
		if err := e.client.LeasesService().AddResource(ctx, leases.Lease{ID: lease}, snapshot); err != nil {
			return "", err
		}
	}
	if _, err = e.snapshots.Stat(ctx, root); errdefs.IsNotFound(err) {
		err = image.Unpack(ctx, e.snapshotter)
	}
	return root, err
}
