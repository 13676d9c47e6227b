package verifiers

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/patterns"
)

func (v *verifier) textAbsent(ctx context.Context, claim patterns.Claim) (Verdict, error) {
	w, word := v.work, textfile.Canonical(claim.Subject)
	if strings.TrimSpace(word) == "" {
		return unverifiable("the claim names no text to look for"), nil
	}
	files, err := w.filesWithin(claim.Within)
	if err != nil {
		return unverifiable("%s", err), nil
	}

	var hits, doubtful, absent, closed []string
	searched := 0
	for _, name := range files {
		if err := ctx.Err(); err != nil {
			return Verdict{}, err
		}
		if (isHistory(name) || isHookSetup(name)) && len(claim.Within) == 0 {
			continue
		}
		if w.isOutsideSparse(name) {
			absent = append(absent, name)
			continue
		}
		searched++
		if !v.search.mayHave(name, word) {
			if slices.Contains(v.search.closed, name) {
				closed = append(closed, name)
			}
			continue
		}
		for number, line := range w.linesWith(name, word, v.search.buffer) {
			place := fmt.Sprintf("%s:%d", name, number)
			if (len(claim.Within) > 0 || !isNotOursToEdit(name)) && !mayBeEnglish(name, line, word) {
				hits = append(hits, place)
				break
			}
			if len(doubtful) == 0 || !strings.HasPrefix(doubtful[len(doubtful)-1], name+":") {
				doubtful = append(doubtful, place)
			}
		}
	}
	switch {
	case len(hits) > 0 && w.lacksGitProgram() && len(claim.Within) == 0:
		return unverifiable("`%s` is in %s, which git may ignore, but %s", word, few(hits), w.withoutGit("")), nil
	case len(hits) > 0:
		return failed("`%s` is still in %s", word, few(hits)), nil
	case len(doubtful) > 0:
		return unverifiable("`%s` remains only where it may belong: %s", word, few(doubtful)), nil
	case len(absent) > 0:
		return unverifiable("`%s` is in none of %d files, but this sparse checkout lacks %s; run `git sparse-checkout disable`", word, searched, few(absent)), nil
	case len(closed) > 0:
		return unverifiable("`%s` is in no file that nuhuh may read, which leaves %s; change their permissions", word, few(closed)), nil
	case searched == 0:
		return unverifiable("there are no files to search for `%s`", word), nil
	}
	return verified("`%s` is in none of %d files", word, searched), nil
}

func (w *Work) filesWithin(places []string) ([]string, error) {
	if len(places) == 0 {
		return w.listing.Files, nil
	}
	var files []string
	for _, place := range places {
		claimed, err := w.parsePath(place)
		if err != nil {
			return nil, err
		}
		found, err := w.locate(claimed)
		if err != nil {
			return nil, err
		}
		if !found.certain {
			return nil, fmt.Errorf("%s names no one file or folder here; name it in full", place)
		}
		files = append(files, atOrUnder(w.listing.Files, found.paths[0])...)
	}
	return files, nil
}

// mayBeEnglish reports whether a name that is also a plain word, such as "moment", stands unmarked in prose or a comment.
func mayBeEnglish(name, line, word string) bool {
	if strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") != "" || containsAny(line, "`"+word, "'"+word, `"`+word, word+"(") {
		return false
	}
	before, _, _ := strings.Cut(line, word)
	return isProse(name) || containsAny(before, "// ", "# ", "/* ") || strings.HasPrefix(strings.TrimSpace(line), "* ")
}

func isCode(name string) bool {
	return slices.Contains([]string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".tsx", ".go", ".rs", ".py", ".java", ".kt", ".vue", ".svelte", ".rb", ".php", ".cs", ".c", ".cpp", ".h", ".sh"}, path.Ext(name))
}

func isProse(name string) bool {
	return slices.Contains([]string{".md", ".mdx", ".rst", ".adoc"}, path.Ext(name)) || strings.HasPrefix(path.Base(name), "LICENSE")
}

// containsWord reports whether word is in text other than as part of a longer name.
func containsWord(text, word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	last, _ := utf8.DecodeLastRuneInString(word)
	// A hyphen joins a longer name, "lodash-es", and so does a "$".
	joins := func(c rune) bool { return isNameRune(c) || c == '$' || c == '-' }
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[max(0, start-8):start], "-$"))
		after, _ := utf8.DecodeRuneInString(strings.TrimLeft(text[end:min(len(text), end+8)], "-"))
		if (!isNameRune(first) || !isNameRune(before)) && (!isNameRune(last) || !joins(after)) {
			return true
		}
		from = start + 1
	}
}

// isNameRune leaves out scripts that are written without spaces.
func isNameRune(c rune) bool {
	return c == '_' || unicode.IsDigit(c) || unicode.In(c, unicode.Latin, unicode.Greek, unicode.Cyrillic)
}

// isHistory reports whether a file records the past, where an old name belongs.
func isHistory(name string) bool {
	if isCode(name) { // a folder named "changelog" may hold the program that writes one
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

// isHookSetup reports whether `nuhuh init` writes the file, whose words are no part of the work.
func isHookSetup(name string) bool {
	endings := []string{"/.claude/settings.local.json", "/.codex/hooks.json", "/.gemini/settings.json", "/skills/done-prover/SKILL.md"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix("/"+name, ending) })
}

// isNotOursToEdit reports whether a file is generated, borrowed or frozen.
func isNotOursToEdit(name string) bool {
	base := path.Base(name)
	if strings.HasSuffix(base, ".lock") || strings.Contains(base, "-lock.") || base == "go.sum" || strings.HasSuffix(base, ".min.js") {
		return true
	}
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(folder string) bool {
		return folder == "vendor" || folder == "third_party" || folder == "node_modules" || folder == "migrations" || folder == "migrate"
	})
}
