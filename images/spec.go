// Package images turns a toolchain's needs into an OCI image: an official or
// configured one, or the host-toolchain image where no registry can be reached.
package images

import "context"

// Spec says which image a job needs.
type Spec struct {
	// Reference names the image, such as "node:22-trixie".
	Reference string
	// Configured marks the user's own choice. It is used as written: never mirrored, never replaced by a fallback.
	Configured bool
	// Host locates the toolchain on this machine. It is called only when
	// Reference cannot be had, or to explain a red run; nil means that there is no fallback.
	Host func(ctx context.Context) (HostToolchain, error)
}

// HostToolchain is a toolchain installed on this machine, to be mounted read-only.
type HostToolchain struct {
	// Folders are absolute, free of symlinks, and mounted at their own paths. System folders need no mention.
	Folders []string
	// Path is put ahead of the system's PATH.
	Path []string
	// Env holds NAME=value pairs that the toolchain needs, such as JAVA_HOME.
	Env []string
	// Version changes whenever the installed toolchain does, so that caches built with another are not reused.
	Version string
	// Mismatch names both versions if this machine would run the project with another than it declares.
	Mismatch string
}
