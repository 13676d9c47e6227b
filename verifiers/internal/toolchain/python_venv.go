package toolchain

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

// venv returns the folder and the settings of the virtual environment at or above dir. The work was done with what it holds.
func (c *checkout) venv(dir string) (folder string, settings map[string]string) {
	for above := range upward(dir) {
		for _, name := range []string{".venv", "venv", "env"} {
			if data, err := textfile.Read(c.Installed, path.Join(above, name, "pyvenv.cfg")); err == nil {
				return path.Join(above, name), parseProperties(string(data))
			}
		}
	}
	return "", nil
}

// venvVersion returns the minor version of the environment's Python.
func (c *checkout) venvVersion(dir string) version {
	_, settings := c.venv(dir)
	if v := parseVersion(cmp.Or(settings["version_info"], settings["version"])); len(v) > 1 {
		return v.cut(2)
	}
	return nil
}

// venvPins returns the environment's packages as constraints. With no lockfile the newest
// release of everything would be fetched, which breaks many a suite that is green where it was written.
func (c *checkout) venvPins(dir string) []string {
	folder, _ := c.venv(dir)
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
