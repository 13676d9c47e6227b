package python

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// venv returns the folder and the settings of the virtual environment at or above dir. The work was done with what it holds.
func venv(c *project.Checkout, dir string) (folder string, settings map[string]string) {
	for above := range project.Upward(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if data, err := textfile.Read(c.Installed, path.Join(above, name, "pyvenv.cfg")); err == nil {
				return path.Join(above, name), manifest.ReadProperties(string(data))
			}
		}
	}
	return "", nil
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
	for _, site := range []string{"lib/python3*/site-packages", "Lib/site-packages"} {
		found, _ := fs.Glob(c.Installed, path.Join(folder, site, "*-*.dist-info"))
		for _, info := range found {
			// What was installed from a folder or a link has no such version in a registry.
			if _, err := fs.Stat(c.Installed, path.Join(info, "direct_url.json")); err != nil {
				name, release, _ := strings.Cut(strings.TrimSuffix(path.Base(info), ".dist-info"), "-")
				pins = append(pins, name+"=="+release)
			}
		}
	}
	return pins
}
