package containerd

import (
	"context"

	"github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/core/leases"
	"github.com/containerd/errdefs"
	"github.com/distribution/reference"
	"github.com/opencontainers/image-spec/identity"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/nuhuh-dev/nuhuh/images"
)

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
	return &images.Image{ID: root, Digest: image.Target().Digest.String(), Env: spec.Config.Env}, nil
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
