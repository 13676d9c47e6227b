package images

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// File is an entry of the host-toolchain image. A Path that ends in a slash is a folder.
type File struct {
	Path    string
	Mode    int64
	Owner   int
	Content string
}

// HostArchive assembles the host-toolchain image, less its Mounts: the system's
// links and the given files, parents first. The archive is an OCI layout that
// also carries the manifest that older Docker engines load.
func HostArchive(name string, labels map[string]string, files []File) ([]byte, error) {
	layer, err := tarball(files, systemLinks())
	if err != nil {
		return nil, err
	}
	var entries []File
	blob := func(mediaType string, content []byte) ocispec.Descriptor {
		id := digest.FromBytes(content)
		entries = append(entries, File{Path: blobPath(id), Mode: 0o644, Content: string(content)})
		return ocispec.Descriptor{MediaType: mediaType, Digest: id, Size: int64(len(content))}
	}
	encode := func(value any) []byte {
		content, encodeErr := json.Marshal(value)
		err = errors.Join(err, encodeErr)
		return content
	}
	version := specs.Versioned{SchemaVersion: 2}
	layerBlob := blob(ocispec.MediaTypeImageLayer, layer)
	config := blob(ocispec.MediaTypeImageConfig, encode(ocispec.Image{
		Platform: ocispec.Platform{OS: "linux", Architecture: runtime.GOARCH},
		Config:   ocispec.ImageConfig{Env: []string{"PATH=" + systemPath}, Labels: labels},
		RootFS:   ocispec.RootFS{Type: "layers", DiffIDs: []digest.Digest{layerBlob.Digest}},
		History:  []ocispec.History{{CreatedBy: "nuhuh"}},
	}))
	manifest := blob(ocispec.MediaTypeImageManifest, encode(ocispec.Manifest{
		Versioned: version, MediaType: ocispec.MediaTypeImageManifest, Config: config, Layers: []ocispec.Descriptor{layerBlob},
	}))
	manifest.Annotations = map[string]string{"io.containerd.image.name": name, ocispec.AnnotationRefName: name}
	document := func(path string, value any) {
		entries = append(entries, File{Path: path, Mode: 0o644, Content: string(encode(value))})
	}
	document(ocispec.ImageLayoutFile, ocispec.ImageLayout{Version: ocispec.ImageLayoutVersion})
	document(ocispec.ImageIndexFile, ocispec.Index{Versioned: version, MediaType: ocispec.MediaTypeImageIndex, Manifests: []ocispec.Descriptor{manifest}})
	document("manifest.json", []map[string]any{{
		"Config": blobPath(config.Digest), "RepoTags": []string{name}, "Layers": []string{blobPath(layerBlob.Digest)},
	}})
	if err != nil {
		return nil, err
	}
	return tarball(entries, nil)
}

func blobPath(id digest.Digest) string { return "blobs/sha256/" + id.Encoded() }

func tarball(files []File, links map[string]string) ([]byte, error) {
	var buffer bytes.Buffer
	archive := tar.NewWriter(&buffer)
	for _, file := range files {
		header := &tar.Header{
			Typeflag: tar.TypeReg, Name: strings.TrimPrefix(file.Path, "/"),
			Mode: file.Mode, Uid: file.Owner, Gid: file.Owner, Size: int64(len(file.Content)),
		}
		if strings.HasSuffix(file.Path, "/") {
			header.Typeflag = tar.TypeDir
		}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := archive.Write([]byte(file.Content)); err != nil {
			return nil, err
		}
	}
	for _, link := range slices.Sorted(maps.Keys(links)) {
		header := &tar.Header{Typeflag: tar.TypeSymlink, Name: strings.TrimPrefix(link, "/"), Linkname: links[link], Mode: 0o777}
		if err := archive.WriteHeader(header); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return buffer.Bytes(), err
}
