package python

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// venvFolders returns the places at or above dir where a virtual environment may be, nearest first.
func venvFolders(dir string) []string {
	return slices.Concat(lists.Map(project.Upward(dir), func(above string) []string { return project.In(above, ".venv", "venv", "env") })...)
}

// venv returns the folder and the settings of the virtual environment at or above dir. The work was done with what it holds.
func venv(c *project.Checkout, dir string) (folder string, settings map[string]string) {
	for _, folder := range venvFolders(dir) {
		if data, err := textfile.Read(c.Installed, path.Join(folder, "pyvenv.cfg")); err == nil {
			return folder, manifest.ReadProperties(string(data))
		}
	}
	return "", nil
}

// localEnvironment returns the virtual environment as a path of this machine, which may lead out of the checkout, or "".
func (p pythonProject) localEnvironment() string {
	return lists.Find(lists.Map(venvFolders(p.Dir()), p.Absolute), isEnvironment)
}

func isEnvironment(folder string) bool {
	return hostpath.Exists(hostpath.InFolder(folder, "pyvenv.cfg"))
}

// venvVersion returns the minor version of the environment's Python.
func venvVersion(c *project.Checkout, dir string) project.Version {
	_, settings := venv(c, dir)
	if v := project.ParseVersion(cmp.Or(settings["version_info"], settings["version"])); len(v) > 1 {
		return v.Cut(2)
	}
	return nil
}

// venvPins returns the environment's packages as constraints. With no lockfile the newest
// release of everything would be fetched, which breaks many a suite that is green where it was written.
func venvPins(c *project.Checkout, dir string) []string {
	folder, _ := venv(c, dir)
	if folder == "" {
		return nil
	}
	var pins []string
	found, _ := doublestar.Glob(c.Installed, path.Join(folder, "{lib/python3*,Lib}/site-packages/*-*.dist-info"))
	for _, info := range found {
		// What was installed from a folder or a link has no such version in a registry.
		if _, err := fs.Stat(c.Installed, path.Join(info, "direct_url.json")); err != nil {
			name, release, _ := strings.Cut(strings.TrimSuffix(path.Base(info), ".dist-info"), "-")
			pins = append(pins, name+"=="+release)
		}
	}
	return pins
}
