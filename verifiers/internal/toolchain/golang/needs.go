package golang

import (
	"golang.org/x/mod/modfile"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// needs follows replace lines. The modules of a workspace are one project already.
func needs(c *project.Checkout) project.Needs {
	return c.NeedsOf(func(dir string) (references []string) {
		var replacements []*modfile.Replace
		if file, err := goMod(c, dir); err == nil {
			replacements = file.Replace
		}
		if work, err := modfile.ParseWork("go.work", []byte(c.Text(c.First(dir, "go.work"))), nil); err == nil {
			replacements = append(replacements, work.Replace...)
		}
		for _, replacement := range replacements {
			if modfile.IsDirectoryPath(replacement.New.Path) {
				references = append(references, replacement.New.Path)
			}
		}
		return references
	}, "go.mod", "go.work")
}
