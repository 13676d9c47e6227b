package inspect

import (
	"path"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// sources reads the code of the project in dir, each file once.
type sources struct {
	tree *work.Snapshot
	dir  string
	text func(file string) string
}

// of returns the text of the file that holds a test, or "".
func (s sources) of(test testoutput.Test) string {
	name := test.Family()
	name = strings.TrimSpace(name[strings.LastIndexAny(name, ":>")+1:])
	if printed := path.Clean(test.File); test.File != "" {
		isSame := func(name string) bool {
			return name == printed || strings.HasSuffix(name, "/"+printed) || strings.HasSuffix(printed, "/"+name)
		}
		// Where tests stand beside the code, the runner names only the root of their crate.
		if text := s.text(lists.Find(s.tree.Files, isSame)); text != "" && (!toolchain.HoldsInlineTests(printed) || name == "" || words.Has(text, name)) {
			return text
		}
	}
	// Some runners name a package or nothing, so look for the test by its name.
	if name == "" {
		return ""
	}
	return s.text(lists.Find(s.files(toolchain.MayHoldTests), func(file string) bool { return words.Has(s.text(file), name) }))
}

// spelling returns the source files that hold phrase, in any case.
func (s sources) spelling(phrase string) []string {
	phrase = strings.ToLower(phrase)
	return lists.Filter(s.files(toolchain.IsSource), func(file string) bool { return strings.Contains(strings.ToLower(s.text(file)), phrase) })
}

func (s sources) files(keep func(name string) bool) []string {
	files := lists.Filter(work.Under(s.tree.Files, s.dir), keep)
	return files[:min(len(files), maxSearchedFiles)]
}
