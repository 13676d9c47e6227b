package patterns

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// path returns text without its line numbers, and its classes if it may be a path.
// A name with a slash and no known extension is only "slashed": it may as well
// be a branch or a package, so it takes a word such as "folder" to make it a file.
func (n *names) path(text string) (string, classSet) {
	text = withoutPosition(text)
	if text == "" || strings.ContainsAny(text, "*?<>|{}=\"',;:`") && !isWindowsPath(text) || text[0] == '-' || text[0] == '$' && (strings.Contains(text, "/") || !n.routeExtensions[ending(text)]) {
		return "", classSet{}
	}
	slashes := strings.ReplaceAll(text, `\`, "/")
	first, _, nested := strings.Cut(strings.TrimPrefix(slashes, "/"), "/")
	base := slashes[strings.LastIndexByte(slashes, '/')+1:]
	switch {
	case strings.Contains(text, " ") && (!nested || strings.Contains(first, " ") || strings.Contains(text, " -") || strings.Count(text, ".") != 1),
		strings.ContainsAny(base, "()"), strings.Trim(slashes, "./") == "":
		return "", classSet{}
	case text[0] == '@', isAbridged(text), hasVariable(base),
		nested && n.hosts[ending(first)] && strings.IndexByte(first, '.') > 0,
		slashes[0] == '/' && !n.roots[first] && (strings.Count(slashes, "/") < 2 || n.members[ending(base)] || !n.isFileName(base, true)):
		return text, setOf(cName)
	case nested && n.extensions[ending(first)] && strings.IndexByte(first, '.') > 0 && base != "":
		return text, setOf(cSlashed, cName) // "a.go/b.go" is more often two files
	case base == "":
		return text, setOf(cFile, cFolder).with(testFileClass(slashes))
	case isEnvFile(base):
		return text, setOf(cFile, cEnvFile)
	case n.isFileName(base, nested):
		if n.data[ending(base)] {
			return text, setOf(cFile, cData).with(testFileClass(slashes))
		}
		return text, setOf(cFile).with(testFileClass(slashes))
	case nested:
		return text, setOf(cSlashed, cName)
	}
	return "", classSet{}
}

// filesIn returns the words of any text that may be the paths of files, such as the arguments of a command.
func (n *names) filesIn(text string) (paths []string) {
	isEdge := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`'\"(),", r) }
	for word := range strings.FieldsFuncSeq(text, isEdge) {
		if !strings.ContainsAny(word, "./") || len(word) > maxSpan {
			continue
		}
		if path, is := n.path(strings.TrimRight(strings.Trim(word, "*"), ".:;")); is.meets(setOf(cFile, cSlashed)) && !is.has(cFolder) {
			paths = addNames(paths, path)
		}
	}
	return paths
}

// ending is what follows a name's last dot, or all of a name with none.
func ending(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// isAbridged takes "src/.../a.go" and "part1..part8.go", and leaves the "[...slug]" of a route.
func isAbridged(path string) bool {
	path = strings.ReplaceAll(path, "[...", "")
	return words.Any(path, "...", "…") || strings.Contains(path[strings.LastIndexAny(path, `/\`)+1:], "..")
}

// hasVariable takes "run.$PID.log", and leaves the "$id" of a route's file.
func hasVariable(name string) bool {
	_, rest, _ := strings.Cut(name, "$")
	variable, _, _ := strings.Cut(rest, ".")
	return isKey(variable)
}

func (n *names) isFileName(base string, nested bool) bool {
	lower := strings.ToLower(base)
	stem, _, _ := strings.Cut(base, ".")
	dot := strings.LastIndexByte(lower, '.')
	switch {
	case n.files[base], stem == "Dockerfile", stem == "Makefile":
		return true
	case dot < 0:
		return false
	case stem == "" && dot > 0 && !nested && (n.extensions[lower[1:dot]] || n.infixes[lower[1:dot]]):
		return false
	case dot == 0:
		return len(base) > 4 && (strings.HasSuffix(base, "rc") || strings.HasSuffix(base, "ignore") || strings.HasSuffix(base, "-version"))
	case !nested && isCapitalised(ending(base)) && !strings.HasSuffix(base, ".Rmd"):
		return false // a member or a namespace, such as asyncio.Lock
	case n.weakExtensions[lower[dot+1:]]:
		// Two dots make a file's name likelier, but for a host's name and for initials.
		return nested || strings.Count(base, ".") > 1 && !n.receivers[stem] && lower[dot:] != ".org" && len(stem) != 1
	case !nested && (n.notFiles[lower] || n.receivers[stem] && n.members[lower[dot+1:]]):
		return false
	case !nested && strings.HasSuffix(base, ".js") && n.notFiles[strings.TrimSuffix(base, ".js")]:
		return false
	}
	return n.extensions[lower[dot+1:]]
}

func isCapitalised(word string) bool {
	return len(word) > 2 && word[0] >= 'A' && word[0] <= 'Z' && word[1:] == strings.ToLower(word[1:])
}

// isEnvFile leaves out the templates, whose keys set nothing.
func isEnvFile(base string) bool {
	return !words.Any(base, "example", "sample", "template", "dist", "schema") &&
		(base == ".envrc" || base == ".dev.vars" || strings.HasPrefix(base, ".env.") ||
			strings.HasSuffix(base, ".env") && base != "process.env" && !strings.Contains(base, "meta."))
}

func testFileClass(path string) classSet {
	if lower := strings.ToLower(path); strings.Contains(lower, "test") || strings.Contains(lower, "spec") {
		return setOf(cTestFile)
	}
	return classSet{}
}

func isWindowsPath(text string) bool {
	return len(text) > 3 && asciiLetter(text[0]) && text[1] == ':' && (text[2] == '\\' || text[2] == '/') && !strings.ContainsAny(text[2:], "*?<>|:")
}

// withoutPosition drops ":12", ":12-30", ":12:4", "#L12-L30", "::parse" and the like.
func withoutPosition(text string) string {
	for i := 2; i < len(text)-1; i++ {
		symbol := text[i] == ':' && strings.Contains(text[:i], ".") && !strings.ContainsAny(text[i:], "/ ")
		if symbol || (text[i] == ':' || text[i] == '#') && strings.Trim(text[i+1:], "0123456789:-–,LC ") == "" {
			return text[:i]
		}
	}
	return text
}

// positionIn measures the words at the start of text that point into the file before them: ":12", ", lines 4–9", " §2a step 1".
func (n *names) positionIn(text string) (size int) {
	for {
		rest, isMarked := strings.CutPrefix(text[size:], ":")
		for _, mark := range n.positions {
			if after, ok := strings.CutPrefix(strings.TrimLeft(text[size:], ", ~"), mark); ok && !isMarked {
				rest, isMarked = strings.TrimLeft(after, " ~"), true
			}
		}
		if !isMarked || rest == "" || !asciiDigit(rest[0]) {
			return size
		}
		after := strings.TrimLeftFunc(rest, func(r rune) bool { return r < utf8.RuneSelf && spacedLetter(r) || strings.ContainsRune("-–.", r) })
		size = len(text) - len(rest) + len(strings.TrimRight(rest[:len(rest)-len(after)], "-–."))
	}
}
