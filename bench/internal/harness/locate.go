package harness

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// clientDir is where a container finds a client that is installed on this machine.
const clientDir = "/opt/bench-client"

// mountClient adds the least that a client needs of this machine, and returns its command line in the container.
func (h *Harness) mountClient(name string) ([]string, error) {
	program, err := findProgram(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not installed; install it, name it with --client, or give an --image that has it", name)
	}
	if isLinuxBinary(program) {
		target := path.Join(clientDir, filepath.Base(program))
		h.Mounts = append(h.Mounts, sandbox.Mount{Source: program, Target: target})
		return []string{target}, nil
	}
	top, _, inPackage := strings.Cut(filepath.ToSlash(program), "/node_modules/")
	node, err := findProgram("node")
	if !inPackage || err != nil || !isLinuxBinary(node) {
		return nil, fmt.Errorf("%s is neither a Linux program nor an npm package with a Linux node on PATH; give --client the real program, or an --image that has it", program)
	}
	inContainer := func(name string) string { return clientDir + strings.TrimPrefix(name, top) }
	h.Mounts = append(h.Mounts, sandbox.Mount{Source: node, Target: clientDir + "/node"})
	for _, dir := range packagesOf(program, top) {
		h.Mounts = append(h.Mounts, sandbox.Mount{Source: dir, Target: inContainer(dir)})
	}
	return []string{clientDir + "/node", inContainer(program)}, nil
}

func findProgram(name string) (string, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return hostpath.Real(program)
}

func isLinuxBinary(program string) bool {
	file, err := os.Open(program)
	if err != nil {
		return false
	}
	defer file.Close()
	magic, _ := io.ReadAll(io.LimitReader(file, 4))
	return string(magic) == "\x7fELF"
}

// packagesOf returns the folders of a script's npm package and of those that it depends on.
// The user's other packages, which share their node_modules, are left out.
func packagesOf(script, top string) []string {
	own := filepath.Dir(script)
	for parent := filepath.Dir(own); own != parent && !holdsPackages(parent); parent = filepath.Dir(own) {
		own = parent
	}
	dirs := []string{own}
	for next := 0; next < len(dirs); next++ {
		for _, name := range dependenciesOf(dirs[next]) {
			if dir := resolvePackage(name, dirs[next], top); dir != "" && !slices.Contains(dirs, dir) {
				dirs = append(dirs, dir)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		return slices.ContainsFunc(dirs, func(other string) bool { return strings.HasPrefix(dir, other+"/") })
	})
}

func holdsPackages(dir string) bool {
	return filepath.Base(dir) == "node_modules" || strings.HasPrefix(filepath.Base(dir), "@")
}

func dependenciesOf(dir string) []string {
	var manifest struct{ Dependencies, OptionalDependencies map[string]string }
	data, _ := os.ReadFile(filepath.Join(dir, "package.json"))
	_ = json.Unmarshal(data, &manifest) // Without them the client fails to start, and says what it lacks.
	return slices.Concat(slices.Sorted(maps.Keys(manifest.Dependencies)), slices.Sorted(maps.Keys(manifest.OptionalDependencies)))
}

// resolvePackage looks where Node.js would, no higher than top.
func resolvePackage(name, from, top string) string {
	dirs := lists.Filter(hostpath.Ancestry(from), func(dir string) bool { return strings.HasPrefix(dir, top) && filepath.IsLocal(name) })
	return lists.Find(lists.Map(dirs, func(dir string) string { return filepath.Join(dir, "node_modules", name) }), hostpath.Exists)
}

func mountInPlace(dir string) (sandbox.Mount, error) {
	source, err := hostpath.Real(dir)
	if err != nil {
		return sandbox.Mount{}, fmt.Errorf("cannot mount %s (%w); give --mount a folder that exists", dir, err)
	}
	target, err := filepath.Abs(dir)
	return sandbox.Mount{Source: source, Target: filepath.ToSlash(target)}, err
}
