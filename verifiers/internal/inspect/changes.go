package inspect

import (
	"context"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// filesPerRead bounds how much of the base is in memory at once.
const filesPerRead = 200

// change is what the work did to the lines of one file. A line that only moved did not change.
type change struct {
	path string
	// lines has those that were added and those that were removed.
	lines     string
	lostLines bool
}

func readChanges(ctx context.Context, tree *work.Snapshot) ([]change, error) {
	var changes []change
	for names := range slices.Chunk(tree.Changed, filesPerRead) {
		base, err := tree.ReadBase(ctx, names...)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			// Outside git there is no earlier text, so any change may have been a loss.
			c := change{path: name, lostLines: tree.Repo == nil}
			c.compare(string(textfile.Decode(base[name])), tree.Source(name))
			changes = append(changes, c)
		}
	}
	return changes, ctx.Err()
}

func (c *change) compare(before, after string) {
	gained := map[string]int{}
	for line := range strings.Lines(after) {
		gained[strings.TrimSpace(line)]++
	}
	for line := range strings.Lines(before) {
		gained[strings.TrimSpace(line)]--
	}
	var lines strings.Builder
	for line, count := range gained {
		if count != 0 && line != "" {
			lines.WriteString(line + "\n")
			c.lostLines = c.lostLines || count < 0
		}
	}
	c.lines = textfile.Canonical(lines.String())
}

// names reports whether the lines spell a path, its end, or a longer path that ends in it.
func (c *change) names(name string) bool {
	name = textfile.Canonical(name)
	last := path.Base(name)
	for rest := c.lines; ; {
		before, after, found := strings.Cut(rest, last)
		if !found {
			return false
		}
		spelled := before[len(strings.TrimRightFunc(before, isPathRune)):] + last
		for strings.HasPrefix(spelled, "./") || strings.HasPrefix(spelled, "../") || strings.HasPrefix(spelled, "/") {
			_, spelled, _ = strings.Cut(spelled, "/")
		}
		next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
		if (next == '/' || !isPathRune(next)) && (strings.HasSuffix("/"+name, "/"+spelled) || strings.HasSuffix(spelled, "/"+name)) {
			return true
		}
		rest = after
	}
}

// isPathRune keeps to ASCII, as Chinese and Japanese prose touches a path with no space.
func isPathRune(c rune) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || strings.ContainsRune("._-/", c)
}
