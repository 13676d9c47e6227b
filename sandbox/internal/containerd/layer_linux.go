package containerd

import (
	"context"
	"errors"
	"io"
	"maps"
	"time"

	"github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/core/leases"
	"github.com/containerd/containerd/v2/core/snapshots"
	"github.com/containerd/errdefs"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

func (e *engine) commit(ctx context.Context, key, active string, labels map[string]string) error {
	labels = maps.Clone(labels)
	// No image refers to the snapshot, so the garbage collector must be told to spare it.
	labels["containerd.io/gc.root"] = time.Now().UTC().Format(time.RFC3339)
	err := e.snapshots.Commit(ctx, backend.LayerName(key), active, snapshots.WithLabels(labels))
	if errdefs.IsAlreadyExists(err) {
		return nil
	}
	return err
}

// lease spares what is made under the returned context until end is called or, if nuhuh is killed, for an hour.
func (e *engine) lease(ctx context.Context) (_ context.Context, end func(), _ error) {
	ctx, release, err := e.client.WithLease(e.scope(ctx), leases.WithRandomID(), leases.WithExpiration(time.Hour))
	return ctx, func() {
		cleanup, cancel := backend.Cleanup(ctx)
		defer cancel()
		_ = release(cleanup)
	}, err
}

func (e *engine) Load(ctx context.Context, key string, labels map[string]string, archive io.Reader) error {
	ctx, end, err := e.lease(ctx)
	if err != nil {
		return err
	}
	defer end()
	defer func() {
		cleanup, cancel := backend.Cleanup(ctx)
		defer cancel()
		_ = e.client.ImageService().Delete(cleanup, backend.LayerName(key))
	}()
	records, err := e.client.Import(ctx, archive)
	if err != nil {
		return err
	}
	if len(records) == 0 {
		return errors.New("the archive holds no image")
	}
	root, err := e.unpack(ctx, client.NewImage(e.client, records[0]))
	if err != nil {
		return err
	}
	lease, _ := leases.FromContext(ctx)
	if _, err := e.snapshots.Prepare(ctx, "nuhuh-"+lease, root); err != nil {
		return err
	}
	return e.commit(ctx, key, "nuhuh-"+lease, labels)
}

func (e *engine) HasLayer(ctx context.Context, key string) (bool, error) {
	_, err := e.snapshots.Stat(e.scope(ctx), backend.LayerName(key))
	if errdefs.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

func (e *engine) Layers(ctx context.Context, owner string) ([]backend.Layer, error) {
	var layers []backend.Layer
	err := e.snapshots.Walk(e.scope(ctx), func(ctx context.Context, info snapshots.Info) error {
		usage, err := e.snapshots.Usage(ctx, info.Name)
		if errdefs.IsNotFound(err) {
			return nil
		}
		layers = append(layers, backend.Layer{Key: info.Labels[backend.LayerLabel], Parent: info.Labels[backend.ParentLabel], Bytes: usage.Size})
		return err
	}, ownedBy(owner))
	return layers, err
}

func (e *engine) RemoveLayer(ctx context.Context, key string) error {
	if err := e.snapshots.Remove(e.scope(ctx), backend.LayerName(key)); !errdefs.IsNotFound(err) {
		return err
	}
	return nil
}
