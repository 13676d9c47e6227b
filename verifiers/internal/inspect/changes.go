package inspect

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// filesPerRead is how many files one request asks git for.
const filesPerRead = 200

// An edit is a text file at the base and now.
type edit struct {
	path, before, after string
	isNew               bool
	// lines returns those that only the new text has, and those that only the old has. A line that only moved is neither.
	lines func() (gained, lost []string)
}

func newEdit(path, before, after string) edit {
	return edit{path: path, before: before, after: after, lines: sync.OnceValues(func() ([]string, []string) { return compareLines(before, after) })}
}

func readEdits(ctx context.Context, tree *work.Snapshot) (edits []edit, err error) {
	for names := range slices.Chunk(tree.Changed, filesPerRead) {
		base, err := tree.ReadBase(ctx, names...)
		if err != nil {
			return nil, err
		}
		for _, file := range names {
			before, existed := base[file]
			if e := newEdit(file, string(textfile.Decode(before)), tree.Source(file)); !strings.Contains(e.after, "\x00") {
				e.isNew = !existed
				edits = append(edits, e)
			}
		}
	}
	return edits, ctx.Err()
}

func compareLines(before, after string) (gained, lost []string) {
	count := map[string]int{}
	for line := range strings.Lines(before) {
		count[strings.TrimSpace(line)]--
	}
	for line := range strings.Lines(after) {
		count[strings.TrimSpace(line)]++
	}
	for line, n := range count {
		if n > 0 && line != "" {
			gained = append(gained, line)
		} else if n < 0 && line != "" {
			lost = append(lost, line)
		}
	}
	return gained, lost
}

// naming returns the lines that came or went and spell a path.
func (e edit) naming(name string) []string {
	gained, lost := e.lines()
	name = textfile.Canonical(name)
	spells := func(line string) bool { return spellsPath(textfile.Canonical(line), name) }
	return append(lists.Filter(gained, spells), lists.Filter(lost, spells)...)
}

// spellsPath reports whether text has a path, its end, or a longer path that ends in it.
func spellsPath(text, name string) bool {
	last := path.Base(name)
	for rest := text; ; {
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
