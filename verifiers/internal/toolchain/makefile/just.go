package makefile

import (
	"cmp"
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func justNames() []string { return []string{"justfile", "Justfile", ".justfile", "JUSTFILE"} }

func justRunner() *project.Runner {
	return &project.Runner{
		Name: "just", Files: justNames(), Upward: true,
		Lookup: func(c *project.Checkout, dir, name string) (project.Task, error) {
			return recipe(c, dir, c.First(dir, justNames()...), name)
		},
		Start: func(_ *project.Checkout, t project.Task) (typed, args []string) {
			return []string{"just", t.Name}, []string{"just", t.Name}
		},
	}
}

// recipe reads a justfile, or a module of the one in home.
func recipe(c *project.Checkout, home, file, name string) (t project.Task, err error) {
	if file == "" {
		return t, nil
	}
	dir := path.Dir(file)
	j := project.Remember(c, "justfile "+file, func() *manifest.Justfile { return manifest.ReadJustfile(c.Text(file), included(c, dir)) })
	if module, rest, nested := strings.Cut(name, "::"); nested {
		if given, has := j.Modules[module]; has {
			folder := cmp.Or(given, module)
			t, err = recipe(c, home, c.First(dir, append([]string{given, module + ".just"}, project.In(folder, append(justNames(), "mod.just")...)...)...), rest)
			within := func(name string) string { return module + "::" + name }
			t.Name, t.Needs, t.After = within(t.Name), lists.Map(t.Needs, within), lists.Map(t.After, within)
		}
	} else if found, defined := j.Task(name); defined {
		t.Task, t.File = found, file
		t.Dir = path.Join(project.Between(home, dir), t.Dir)
	}
	return t, cmp.Or(err, broken(file, j.Err))
}
