package backend

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// ProgramOf reads an image's configuration.
func ProgramOf(config ocispec.ImageConfig) images.Program {
	program := images.Program{
		Entrypoint: config.Entrypoint, Command: config.Cmd, User: config.User, Dir: config.WorkingDir,
		Volumes: lists.Map(slices.Sorted(maps.Keys(config.Volumes)), path.Clean),
	}
	for port := range config.ExposedPorts {
		if number, err := strconv.Atoi(strings.TrimSuffix(port, "/tcp")); err == nil {
			program.Ports = append(program.Ports, number)
		}
	}
	slices.Sort(program.Ports)
	return program
}
