package toolchain

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
)

// pythonConstraint returns the versions of Python that the project allows, or "".
func (c *checkout) pythonConstraint(dir string) string {
	if pin := parseVersion(c.pinned(dir, []string{".python-version"}, "python")); len(pin) > 1 {
		return pin.cut(2).String()
	}
	settings := c.pythonSettings(dir)
	return cmp.Or(settings.text("project.requires-python"), settings.text("tool.poetry.dependencies.python"),
		parseINI(c.text(path.Join(dir, "setup.cfg")))["options"]["python_requires"])
}

// pythonImage prefers, of the versions allowed, the one that the work was done with: the project's environment's, or this machine's.
func pythonImage(c *checkout, dir string) string {
	constraint := c.pythonConstraint(dir)
	candidates := []version{c.venvVersion(dir), versionOfPython(c.defaultPython()), {3, 13}, {3, 12}, {3, 14}, {3, 11}, {3, 10}, {3, 9}}
	if named := parseVersion(constraint); len(named) > 1 {
		candidates = append(candidates, named.cut(2))
	}
	v := firstSatisfying(constraint, candidates...)
	if v.atLeast(3, 9) {
		return fmt.Sprintf("python:%s-trixie", v)
	}
	return fmt.Sprintf("python:%s", v)
}

// versionOfPython reads the minor version from a name such as python3.12. A shim's is unknown.
func versionOfPython(program string) version {
	if v := parseVersion(filepath.Base(program)); len(v) == 2 {
		return v
	}
	return nil
}

// defaultPython returns python3, or "". It sees through pyenv's shims, which take a tenth of a second to run.
func (c *checkout) defaultPython() string {
	program, _ := c.hostProgram("python3")
	if filepath.Base(filepath.Dir(program)) != "shims" {
		return program
	}
	root := prefixOf(program)
	selected := strings.FieldsFunc(cmp.Or(os.Getenv("PYENV_VERSION"), hostText(filepath.Join(root, "version"))), func(r rune) bool { return r == ':' || r <= ' ' })
	if len(selected) > 0 {
		if python := filepath.Join(root, "versions", selected[0], "bin", "python3"); exists(python) {
			return realPath(python)
		}
	}
	return program
}

func hostPython(ctx context.Context, c *checkout, dir string) (images.HostToolchain, error) {
	program := c.defaultPython()
	if versionOfPython(program) == nil {
		asked, err := c.ask(ctx, "python3", "-I", "-S", "-c", "import sys; print(sys._base_executable)")
		if err != nil {
			return images.HostToolchain{}, err
		}
		program = realPath(asked)
	}
	constraint := c.pythonConstraint(dir)
	if !versionOfPython(program).satisfies(constraint) {
		for _, versions := range []string{inFolder(userPath("PYENV_ROOT", ".pyenv"), "versions"), userPath("UV_PYTHON_INSTALL_DIR", ".local", "share", "uv", "python")} {
			others, _ := filepath.Glob(inFolder(versions, "*", "bin", "python3"))
			for _, other := range others {
				if versionOfPython(realPath(other)).isKnownToSatisfy(constraint) {
					program = realPath(other)
				}
			}
		}
	}
	found, err := c.installation(program, prefixOf(program), "bin", "lib", "lib64", "include")
	found.Mismatch = mismatch("Python", constraint, versionOfPython(program))
	return found, err
}
