// Package backend is the little that the sandbox asks of a container engine.
package backend

import (
	"context"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
)

// Labels on what nuhuh makes in an engine.
const (
	// OwnerLabel stands for one user's cache folder.
	OwnerLabel = "dev.nuhuh.owner"
	// SessionLabel names the lease that a container's maker holds while it lives.
	SessionLabel = "dev.nuhuh.session"
	// ExpiresLabel is the Unix time after which a container has no business existing.
	ExpiresLabel = "dev.nuhuh.expires"
	// LayerLabel holds a layer's key, and ParentLabel that of the layer below, if any.
	LayerLabel  = "dev.nuhuh.layer"
	ParentLabel = "dev.nuhuh.parent"
)

// Hostname is the name of a container that has no network.
const Hostname = "sandbox"

// HostsFile returns /etc/hosts for a container with no network. It has no IPv6 localhost: a client that
// tried it first, on its way to a test's own IPv4 server, would be counted as a blocked connection.
func HostsFile(hosts map[string]string) string {
	file := "127.0.0.1 localhost " + Hostname + "\n::1 ip6-localhost ip6-loopback\n"
	for _, name := range slices.Sorted(maps.Keys(hosts)) {
		file += hosts[name] + " " + name + "\n"
	}
	return file
}

// SharedMemory is the size of /dev/shm. Browsers crash in the usual 64 MiB.
const SharedMemory = 1 << 30

// Backend is an engine. It is safe for concurrent use.
type Backend interface {
	images.Store
	Info() Info

	// Run returns once the container has ended. However that came about, the caller must then RemoveContainer.
	Run(ctx context.Context, container Container) error
	// Containers returns the labels of the owner's containers, by name.
	Containers(ctx context.Context, owner string) (map[string]map[string]string, error)
	// RemoveContainer succeeds on one that is already gone.
	RemoveContainer(ctx context.Context, name string) error

	// Load makes a layer of an image archive whose image is called LayerName(key).
	Load(ctx context.Context, key string, labels map[string]string, archive io.Reader) error
	HasLayer(ctx context.Context, key string) (bool, error)
	Layers(ctx context.Context, owner string) ([]Layer, error)
	// RemoveLayer succeeds on one that is already gone.
	RemoveLayer(ctx context.Context, key string) error

	Close() error
}

// Info describes an engine.
type Info struct {
	// Kind is "docker", "podman" or "containerd".
	Kind    string
	Version string
	Address string
	// Architecture is spelt as in GOARCH.
	Architecture string
	MemoryBytes  int64
	// SharesDisk means that a path on this machine is the same path to the engine.
	SharesDisk bool
	// Elsewhere means that it runs on another machine, which may be a virtual one.
	Elsewhere bool
	// RemapsUsers means that a user ID in a container is another one on the machine.
	RemapsUsers bool
}

// Container is one run of one program. It always has a seccomp profile and no way to gain privileges.
type Container struct {
	Name string
	// Root is an image's ID or a LayerName.
	Root   string
	Labels map[string]string
	Args   []string
	User   int
	// Group defaults to User.
	Group *int
	// Capabilities are named without "CAP_". All others are dropped.
	Capabilities []string
	Mounts       []images.Mount
	// Memory lists folders that are held in memory, and so are never part of a layer.
	Memory  []string
	Network bool
	// Joins names a running container with no Network, whose loopback this one shares.
	Joins string
	// Hosts maps further names to their addresses, in a container with no Network.
	Hosts       map[string]string
	MemoryBytes int64
	Processes   int64

	Stdin          io.Reader
	Stdout, Stderr io.Writer

	// Started, if set, is called once the program runs, before any of its output is written.
	Started func(name string)
	// Keep, if set, is asked when the program has ended. On true the container's
	// files become the layer named by LayerLabel, all at once or not at all.
	Keep func() bool
	// Loopback asks that a kept container's Network reach this machine's loopback, as any other's does.
	Loopback bool
}

// GroupID is the group that the program runs in.
func (c Container) GroupID() int {
	if c.Group != nil {
		return *c.Group
	}
	return c.User
}

// Layer is a kept container.
type Layer struct {
	Key, Parent string
	// Bytes leaves out what lies below.
	Bytes int64
}

// Cleanup returns a context for removing things, which outlasts a cancelled one.
func Cleanup(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), time.Minute)
}

// LayerName is what an engine calls a layer. Its registry is localhost, so that a missing one is never looked for elsewhere.
func LayerName(key string) string { return "localhost/nuhuh-layer:" + key }
