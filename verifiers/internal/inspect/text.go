package inspect

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/patterns"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// Text is where a word that was said to be gone still stands.
type Text struct {
	// Problem says why there was no search.
	Problem *verdict.Cause
	Word    string
	// Hits and Doubtful are "file:line", once a file. A doubtful one is in generated or borrowed code, may be plain English, or is no use where only uses were denied.
	Hits, Doubtful []string
	Searched       int
	// Absent files are outside a sparse checkout, and Forbidden ones could not be opened.
	Absent, Forbidden []string
}

func (s *search) text(ctx context.Context, claim patterns.Claim) (Text, error) {
	found := Text{Word: textfile.Canonical(claim.Subject)}
	if strings.TrimSpace(found.Word) == "" {
		return Text{Problem: verdict.UnclearSubject.Because("the claim names no text to look for")}, nil
	}
	var files []string
	files, found.Problem = filesWithin(s.tree, claim.Within)
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return Text{}, err
		}
		if s.tree.IsOutsideSparse(name) {
			found.Absent = append(found.Absent, name)
			continue
		}
		found.Searched++
		if s.mayHave(name, found.Word) {
			found.add(s, name, len(claim.Within) > 0 || !isNotOursToEdit(name), claim.Mentioned)
		} else if s.forbidden[name] {
			found.Forbidden = append(found.Forbidden, name)
		}
	}
	return found, nil
}

func (t *Text) add(s *search, name string, isOurs, onlyUses bool) {
	noted := false
	for number, line := range linesWith(s.tree, name, t.Word, s.buffer) {
		place := fmt.Sprintf("%s:%d", name, number)
		if isOurs && !mayBeEnglish(name, line, t.Word) && (!onlyUses || isUse(name, line, t.Word)) {
			t.Hits = append(t.Hits, place)
			return
		}
		if !noted {
			t.Doubtful, noted = append(t.Doubtful, place), true
		}
	}
}

func filesWithin(tree *work.Snapshot, places []string) (files []string, problem *verdict.Cause) {
	if len(places) == 0 {
		return lists.Filter(tree.Files, func(name string) bool { return !isHistory(name) && !work.IsHookSetup(name) }), nil
	}
	for _, place := range places {
		switch found, _ := lookUp(tree, place); {
		case found.Problem != nil:
			return nil, found.Problem
		case !found.Certain:
			return nil, verdict.UnclearSubject.Because("%s names no one file or folder here; name it in full", place)
		default:
			files = append(files, work.Under(tree.Files, found.Matches[0])...)
		}
	}
	return files, nil
}

// isUse reports whether a line of code has the word, and does not define it.
func isUse(name, line, word string) bool {
	return slices.ContainsFunc(parseName(word).sightings(name, line), func(s sighting) bool { return s.medium == inCode && !s.defines() })
}

// mayBeEnglish reports whether a name that is also a plain word, such as "moment", stands unmarked in prose or a comment.
func mayBeEnglish(name, line, word string) bool {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" || words.Any(line, "`"+word, "'"+word, `"`+word, word+"(") {
		return false
	}
	before, _, _ := strings.Cut(line, word)
	isProse := isMarkup(name) || strings.HasPrefix(path.Base(name), "LICENSE")
	return isProse || words.Any(before, "// ", "# ", "/* ") || strings.HasPrefix(strings.TrimSpace(line), "* ")
}

// isHistory reports whether a file records the past, where an old name belongs.
func isHistory(name string) bool {
	// A folder named "changelog" may hold the program that writes one.
	if isSource(name) {
		return false
	}
	for part := range strings.SplitSeq(strings.ToLower(name), "/") {
		stem := strings.ReplaceAll(strings.ReplaceAll(strings.TrimSuffix(part, path.Ext(part)), "-", ""), "_", "")
		isText := slices.Contains([]string{"", ".md", ".mdx", ".rst", ".txt", ".adoc"}, path.Ext(part))
		switch {
		case part == ".changeset", part == "changelog.d", part == "newsfragments", isText && strings.HasPrefix(stem, "changelog"):
			return true
		case isText && strings.HasSuffix(strings.ToLower(name), part) && slices.Contains([]string{"changes", "history", "news", "releases", "releasenotes"}, stem):
			return true
		}
	}
	return false
}

func isSource(name string) bool {
	return words.HasSuffix(name, ".js", ".cjs", ".mjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".vue", ".svelte", ".astro", ".go", ".rs", ".py", ".java", ".kt", ".scala",
		".rb", ".php", ".cs", ".c", ".cc", ".cpp", ".h", ".hpp", ".swift", ".dart", ".ex", ".lua", ".zig", ".sh")
}

// isNotOursToEdit reports whether a file is generated, borrowed or frozen.
func isNotOursToEdit(name string) bool {
	return toolchain.IsLockfile(name) || strings.HasSuffix(name, ".min.js") ||
		words.Any("/"+name, "/vendor/", "/third_party/", "/node_modules/", "/migrations/", "/migrate/")
}
