package python

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// pythonConstraint returns the versions of Python that the project allows, or "".
func pythonConstraint(c *project.Checkout, dir string) string {
	if pin := project.ParseVersion(c.Pinned(dir, []string{".python-version"}, "python")); len(pin) > 1 {
		return pin.Cut(2).String()
	}
	settings := pyproject(c, dir)
	return cmp.Or(settings.Text("project.requires-python"), settings.Text("tool.poetry.dependencies.python"),
		setupCfg(c, dir)["options"]["python_requires"], oldestInCI(c))
}

// oldestInCI returns a floor for an application that declares none: its pins often rule out what its CI does not run.
func oldestInCI(c *project.Checkout) string {
	var oldest project.Version
	for _, job := range c.CI().Jobs {
		for _, step := range job.Steps {
			if v := project.ParseVersion(step.With["python-version"]).Cut(2); len(v) == 2 && (oldest == nil || v.Compare(oldest) < 0) {
				oldest = v
			}
		}
	}
	if oldest == nil {
		return ""
	}
	return ">=" + oldest.String()
}

// image prefers, of the versions allowed, the one that the work was done with: the project's environment's, or this machine's.
func image(c *project.Checkout, dir string) string {
	constraint := pythonConstraint(c, dir)
	candidates := []project.Version{venvVersion(c, dir), versionOfPython(defaultPython(c)), {3, 13}, {3, 12}, {3, 14}, {3, 11}, {3, 10}, {3, 9}}
	if named := project.ParseVersion(constraint); len(named) > 1 {
		candidates = append(candidates, named.Cut(2))
	}
	return project.FirstSatisfying(constraint, candidates...).Image("python", ">=3.9", ">=3.9")
}

// versionOfPython reads the minor version from a name such as python3.12. A shim's is unknown.
func versionOfPython(program string) project.Version {
	if v := project.ParseVersion(filepath.Base(program)); len(v) == 2 {
		return v
	}
	return nil
}

// defaultPython returns python3, or "". It sees through pyenv's shims, which take a tenth of a second to run.
func defaultPython(c *project.Checkout) string {
	program := c.Host.Program("python3")
	if filepath.Base(filepath.Dir(program)) != "shims" {
		return program
	}
	root := project.PrefixOf(program)
	selected := strings.FieldsFunc(cmp.Or(os.Getenv("PYENV_VERSION"), project.HostText(root, "version")), func(r rune) bool { return r == ':' || r <= ' ' })
	if python := filepath.Join(root, "versions", cmp.Or(selected...), "bin", "python3"); hostpath.Exists(python) {
		return hostpath.Resolved(python)
	}
	return program
}

func host(ctx context.Context, c *project.Checkout, dir string) (images.HostToolchain, error) {
	program := defaultPython(c)
	if versionOfPython(program) == nil {
		asked, err := c.Host.Ask(ctx, nil, "python3", "-I", "-S", "-c", "import sys; print(sys._base_executable)")
		if err != nil {
			return images.HostToolchain{}, err
		}
		program = hostpath.Resolved(asked)
	}
	constraint := pythonConstraint(c, dir)
	if !versionOfPython(program).Satisfies(constraint) {
		managed := append(project.Glob(project.UserPath("PYENV_ROOT", ".pyenv"), "versions/*/bin/python3"),
			project.Glob(project.UserPath("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"), "*/bin/python3")...)
		for _, other := range lists.Map(managed, hostpath.Resolved) {
			if versionOfPython(other).IsKnownToSatisfy(constraint) {
				program = other
			}
		}
	}
	found, err := c.Host.Installation(program, project.PrefixOf(program), "bin", "lib", "lib64", "include")
	found.Mismatch = project.Mismatch("Python", constraint, versionOfPython(program))
	return found, err
}
