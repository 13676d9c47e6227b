package containerd

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"testing"

	"github.com/containerd/containerd/v2/core/leases"
	"github.com/containerd/containerd/v2/core/snapshots"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// watchedSnapshots calls found each time that a snapshot is seen to exist.
type watchedSnapshots struct {
	snapshots.Snapshotter
	found func(ctx context.Context) error
}

func (w watchedSnapshots) Stat(ctx context.Context, key string) (snapshots.Info, error) {
	info, err := w.Snapshotter.Stat(ctx, key)
	if err == nil {
		err = w.found(ctx)
	}
	return info, err
}

func TestALoadOutlastsTheCollectionOfALayerWithTheSameFiles(t *testing.T) {
	dialled, err := Dial(t.Context(), enginetest.Containerd(t))
	if err != nil {
		t.Fatal(err)
	}
	e := dialled.(*engine)
	defer e.Close()
	files, pruned, kept := []images.File{{Path: "/novel", Mode: 0o644, Content: rand.Text()}}, rand.Text(), rand.Text()
	load := func(key string) {
		t.Helper()
		labels := map[string]string{"key": key}
		archive, err := images.HostArchive(backend.LayerName(key), labels, files)
		if err == nil {
			err = e.Load(t.Context(), key, labels, bytes.NewReader(archive))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	load(pruned)

	collected := false
	e.snapshots = watchedSnapshots{e.snapshots, func(ctx context.Context) error {
		collected = true
		// A synchronous deletion returns once the garbage has been collected.
		lease, err := e.client.LeasesService().Create(ctx, leases.WithRandomID())
		return errors.Join(err, e.RemoveLayer(ctx, pruned), e.client.LeasesService().Delete(ctx, lease, leases.SynchronousDelete))
	}}
	load(kept)
	if err := e.RemoveLayer(t.Context(), kept); err != nil || !collected {
		t.Errorf("collected: %t, %v", collected, err)
	}
}
