package registrytest

import (
	"archive/tar"
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// Base is a root file system that .ci/install.d/20-base-images builds.
type Base string

const (
	// Debian is like buildpack-deps: it has gcc, make, git and CA certificates. Its first pull takes some seconds.
	Debian Base = "debian"
	// Busybox has Alpine's shell and tools, and nothing else.
	Busybox Base = "busybox"
)

// Image is a base with more laid over it. The paths in it are absolute.
type Image struct {
	// Base may be empty.
	Base Base
	// Folders maps a place in the image to the folder or file of this machine that is copied there.
	Folders map[string]string
	// Scripts maps a place in the image to the content of an executable file.
	Scripts map[string]string
	// Links maps a place in the image to the target of a symlink.
	Links map[string]string

	Env        []string
	Entrypoint []string
	Command    []string
	Volumes    []string
	// Port is one to expose, such as "5432/tcp".
	User, Dir, Port string
}

// Push serves image as repository, such as "library/node:22-trixie", and returns its full name and its digest.
// Like an official image it is an index, in which another platform comes before this machine's.
func (r *Registry) Push(t testing.TB, repository string, image Image) (reference, digest string) {
	t.Helper()
	config := v1.Config{Env: image.Env, Entrypoint: image.Entrypoint, Cmd: image.Command, User: image.User, WorkingDir: image.Dir, Volumes: map[string]struct{}{}}
	if image.Port != "" {
		config.ExposedPorts = map[string]struct{}{image.Port: {}}
	}
	for _, volume := range image.Volumes {
		config.Volumes[volume] = struct{}{}
	}
	index := mutate.AppendManifests(empty.Index,
		forPlatform(t, "s390x", v1.Config{}, [][]byte{make([]byte, 1024)}),
		forPlatform(t, runtime.GOARCH, config, image.layers(t)))

	reference = r.Host + "/" + repository
	tag, err := name.NewTag(reference, name.Insecure)
	must(t, err)
	must(t, remote.WriteIndex(tag, index, remote.WithContext(t.Context()), remote.WithAuth(&authn.Basic{Username: Username, Password: Password})))
	id, err := index.Digest()
	must(t, err)
	return reference, id.String()
}

func forPlatform(t testing.TB, architecture string, config v1.Config, layers [][]byte) mutate.IndexAddendum {
	t.Helper()
	image := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(image, &v1.ConfigFile{OS: "linux", Architecture: architecture, Config: config, RootFS: v1.RootFS{Type: "layers"}})
	must(t, err)
	for _, layer := range layers {
		image, err = mutate.AppendLayers(image, static.NewLayer(layer, types.OCIUncompressedLayer))
		must(t, err)
	}
	return mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}}
}

func (image Image) layers(t testing.TB) [][]byte {
	t.Helper()
	var layers [][]byte
	if image.Base != "" {
		enginetest.Need(t, "nuhuh-base-images")
		dir, err := exec.Command("nuhuh-base-images").Output()
		must(t, err)
		base, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), string(image.Base)+".tar"))
		must(t, err)
		layers = append(layers, base)
	}

	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	add := func(place string, header tar.Header, content []byte) {
		header.Name, header.Size = strings.TrimPrefix(place, "/"), int64(len(content))
		must(t, archive.WriteHeader(&header))
		_, err := archive.Write(content)
		must(t, err)
	}
	for _, place := range slices.Sorted(maps.Keys(image.Folders)) {
		source, err := filepath.EvalSymlinks(image.Folders[place])
		must(t, err)
		must(t, filepath.Walk(source, func(file string, info fs.FileInfo, err error) error {
			must(t, err)
			header := tar.Header{Typeflag: tar.TypeDir, Mode: int64(info.Mode().Perm() | 0o444), ModTime: info.ModTime()}
			var content []byte
			if info.Mode().IsRegular() {
				header.Typeflag = tar.TypeReg
				content, err = os.ReadFile(file)
			} else if !info.IsDir() {
				header.Typeflag = tar.TypeSymlink
				header.Linkname, err = os.Readlink(file)
			}
			add(path.Join(place, strings.TrimPrefix(file, source)), header, content)
			return err
		}))
	}
	for _, place := range slices.Sorted(maps.Keys(image.Scripts)) {
		add(place, tar.Header{Typeflag: tar.TypeReg, Mode: 0o755}, []byte(image.Scripts[place]))
	}
	for _, place := range slices.Sorted(maps.Keys(image.Links)) {
		add(place, tar.Header{Typeflag: tar.TypeSymlink, Mode: 0o777, Linkname: image.Links[place]}, nil)
	}
	must(t, archive.Close())
	return append(layers, buffer.Bytes())
}
