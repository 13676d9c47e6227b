package containerd

import (
	"cmp"
	"context"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/containerd/containerd/v2/client"
	"github.com/containerd/containerd/v2/core/snapshots"
	"github.com/containerd/containerd/v2/defaults"
	"github.com/containerd/containerd/v2/pkg/namespaces"
	"github.com/containerd/log"
	"github.com/sirupsen/logrus"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

const answerLimit = 20 * time.Second

type engine struct {
	client      *client.Client
	info        backend.Info
	namespace   string
	snapshotter string
	snapshots   snapshots.Snapshotter
	silence     *log.Entry
}

// Dial connects to containerd's socket. Like ctr, it reads CONTAINERD_NAMESPACE and CONTAINERD_SNAPSHOTTER.
func Dial(ctx context.Context, address string) (backend.Backend, error) {
	socket := strings.TrimPrefix(address, "unix://")
	// The client would keep trying a dead socket until its time limit.
	conn, err := net.DialTimeout("unix", socket, answerLimit)
	if err != nil {
		return nil, err
	}
	conn.Close()

	api, err := client.New(socket, client.WithTimeout(2*time.Second))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	version, err := api.Version(ctx)
	if err != nil {
		api.Close()
		return nil, err
	}
	var machine syscall.Sysinfo_t
	if err := syscall.Sysinfo(&machine); err != nil {
		api.Close()
		return nil, err
	}
	snapshotter := cmp.Or(os.Getenv("CONTAINERD_SNAPSHOTTER"), defaults.DefaultSnapshotter)
	return &engine{
		client: api,
		info: backend.Info{
			Kind: "containerd", Version: version.Version, Address: "unix://" + socket, Architecture: runtime.GOARCH,
			MemoryBytes: int64(machine.Totalram) * int64(machine.Unit), SharesDisk: true,
		},
		namespace:   cmp.Or(os.Getenv(namespaces.NamespaceEnvVar), namespaces.Default),
		snapshotter: snapshotter,
		snapshots:   api.SnapshotService(snapshotter),
		silence:     logrus.NewEntry(&logrus.Logger{Level: logrus.PanicLevel}),
	}, nil
}

// scope readies a context for the client, which would otherwise log to standard error.
func (e *engine) scope(ctx context.Context) context.Context {
	return log.WithLogger(namespaces.WithNamespace(ctx, e.namespace), e.silence)
}

func (e *engine) Info() backend.Info { return e.info }

func (e *engine) Close() error { return e.client.Close() }
