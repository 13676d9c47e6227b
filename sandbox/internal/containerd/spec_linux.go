package containerd

import (
	"context"
	"fmt"
	"slices"

	"github.com/containerd/containerd/v2/contrib/seccomp"
	"github.com/containerd/containerd/v2/core/containers"
	"github.com/containerd/containerd/v2/pkg/oci"
	"github.com/opencontainers/runtime-spec/specs-go"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// specOptions turns containerd's default container into the one that Docker would make.
func specOptions(c backend.Container) []oci.SpecOpts {
	capabilities := lists.Map(c.Capabilities, func(name string) string { return "CAP_" + name })
	options := []oci.SpecOpts{
		oci.WithProcessArgs(c.Args...),
		oci.WithDefaultPathEnv,
		oci.WithCapabilities(capabilities),
		oci.WithNoNewPrivileges,
		seccomp.WithDefaultProfile(),
		oci.WithDefaultUnixDevices,
		oci.WithDevShmSize(backend.SharedMemory >> 10),
		oci.WithMemoryLimit(uint64(c.MemoryBytes)),
		oci.WithPidsLimit(c.Processes),
		oci.WithMounts(mounts(c)),
		func(_ context.Context, _ oci.Client, _ *containers.Container, spec *oci.Spec) error {
			spec.Process.User = specs.User{UID: uint32(c.User), GID: uint32(c.GroupID())}
			// The default of 1,024 open files is too few for build tools.
			spec.Process.Rlimits = nil
			// The default /run would hide the image's, and any toolchain mounted below it.
			spec.Mounts = slices.DeleteFunc(spec.Mounts, func(m specs.Mount) bool { return m.Destination == "/run" })
			if !c.Network {
				spec.Hostname = backend.Hostname
				spec.Linux.Sysctl = map[string]string{"net.ipv4.ip_unprivileged_port_start": "0"}
			}
			return nil
		},
	}
	unified := hostpath.Exists("/sys/fs/cgroup/cgroup.controllers")
	if unified {
		options = append(options, oci.WithLinuxNamespace(specs.LinuxNamespace{Type: specs.CgroupNamespace}))
	}
	if unified || hostpath.Exists("/sys/fs/cgroup/memory/memory.memsw.limit_in_bytes") {
		options = append(options, oci.WithMemorySwap(c.MemoryBytes))
	}
	if c.Network {
		options = append(options, oci.WithHostNamespace(specs.NetworkNamespace))
	}
	return options
}

func mounts(c backend.Container) []specs.Mount {
	bind := func(source, target string) specs.Mount {
		return specs.Mount{Type: "bind", Source: source, Destination: target, Options: []string{"rbind", "ro", "rprivate"}}
	}
	memory := func(target string, mode int) specs.Mount {
		return specs.Mount{Type: "tmpfs", Source: "tmpfs", Destination: target, Options: []string{"nosuid", "nodev", fmt.Sprintf("mode=%o", mode)}}
	}
	// The supervisor reads its own counters there.
	all := []specs.Mount{{Type: "cgroup", Source: "cgroup", Destination: "/sys/fs/cgroup", Options: []string{"ro", "nosuid", "noexec", "nodev"}}}
	all = append(all, lists.Map(c.Memory, func(folder string) specs.Mount { return memory(folder, 0o1777) })...)
	for _, m := range c.Mounts {
		if m.Source == "" {
			all = append(all, memory(m.Target, 0o755))
		} else {
			all = append(all, bind(m.Source, m.Target))
		}
	}
	for _, file := range []string{"/etc/hosts", "/etc/resolv.conf"} {
		if c.Network && hostpath.Exists(file) {
			all = append(all, bind(file, file))
		}
	}
	// Parents first.
	slices.SortStableFunc(all, func(a, b specs.Mount) int { return len(a.Destination) - len(b.Destination) })
	return all
}
