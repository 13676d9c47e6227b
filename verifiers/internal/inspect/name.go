package inspect

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
)

// A name is an identifier, flag or route as code in any language may spell it.
type name struct {
	// spellings has the message's own first. Of "Type.method", "a::b" and a route they are only the last fixed part.
	spellings []string
	// folded is the first of them, as fold leaves it.
	folded string
	// stems are what the name may be put together from, by a generator or by the code itself.
	stems                       []string
	isFlag, isRoute, isAccessor bool
}

func parseName(subject string) (n name) {
	n.isFlag, n.isRoute = strings.HasPrefix(subject, "-"), strings.Contains(subject, "/")
	parts := strings.FieldsFunc(subject, func(c rune) bool { return strings.ContainsRune(".:#@()", c) })
	if n.isRoute {
		_, route, _ := strings.Cut(subject, "/")
		route, _, _ = strings.Cut(route, "?")
		parts = lists.Filter(strings.Split(route, "/"), func(part string) bool { return part != "" && !strings.ContainsAny(part, ":{<[*$0123456789") })
		n.stems = lists.Filter(parts, func(part string) bool { return part != "api" })
	}
	if len(parts) == 0 || fold(parts[len(parts)-1]) == "" {
		return name{}
	}
	last := strings.TrimLeft(parts[len(parts)-1], "-")
	n.spellings, n.folded = []string{last}, fold(last)
	if n.isFlag {
		var joined string
		for word := range strings.FieldsFuncSeq(last, func(c rune) bool { return c == '-' }) {
			joined += strings.ToUpper(word[:1]) + word[1:]
		}
		n.spellings = append(n.spellings, strings.ReplaceAll(last, "-", "_"), joined, last[:1]+joined[1:])
	}
	if stem := accessor().FindStringSubmatch(last); stem != nil {
		n.stems = append(n.stems, stem[1], strings.ToLower(stem[1][:1])+stem[1][1:])
		if n.isFlag {
			n.stems = append(n.stems, strings.ReplaceAll(stem[1], "-", "_"))
		}
		n.isAccessor = !n.isRoute && !words.HasPrefix(last, "no-", "use")
	}
	if stem := derived().FindStringSubmatch(last); stem != nil {
		word := strings.Join(stem[1:], "")
		n.stems, n.isAccessor = append(n.stems, word, strings.ToLower(word[:1])+word[1:]), false
	}
	return n
}

// routeHelper matches what Rails makes from the name of a resource.
var routeHelper = words.Pattern(`^(?:new_|edit_)?(\w+?)s?_(?:path|url)$`)

// supplied matches what a language or a framework gives to code that never spells it, as a data class has its equality, a middleware its header or a column its index.
var supplied = words.Pattern(`^(?:__\w+__|toString|hashCode|equals|--help|[A-Z][a-z]*(?:-[A-Z]\w*)+|(?:created|updated|deleted)(?:_at|At)|(?:ix|idx|uq|fk|pk)_\w+|index_\w+_on_\w+|\w+_(?:idx|pkey|fkey)|/(?:docs|redoc|swagger|actuator)\b.*)$`)

// accessor matches the accessors, hooks and negated flags that libraries make from a shorter name.
var accessor = words.Pattern(`^(?:no-|(?:get|set|is|has|with|use|Get|Set)_?)(\w[\w-]+?)(?:Query|Mutation|_display)?$`)

// derived matches the same for foreign keys, handlers, builders, mocks, and metrics under a namespace.
var derived = words.Pattern(`^(?:(\w+)_id|on([A-Z][a-z]+)|(\w+)Builder|Mock(\w+)|[a-z]+_(\w+_(?:total|seconds|bytes)))$`)

// fold leaves only letters and digits, in lower case.
func fold(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}

// resembles reports whether a line has the name in another case, inside a longer one that is not among others, or has one of its stems.
func (n name) resembles(file, line string, others []string) bool {
	// Runners turn the spaces of a test's title into underscores.
	if isTest(file) && strings.Contains(n.spellings[0], "_") && strings.Contains(strings.ReplaceAll(line, " ", "_"), n.spellings[0]) && !words.Any(line, others...) {
		return true
	}
	if strings.HasSuffix(file, "routes.rb") {
		if stem := routeHelper().FindStringSubmatch(n.spellings[0]); stem != nil && strings.Contains(line, stem[1]) {
			return true
		}
	}
	for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return !isWordRune(c) && c != '-' }) {
		folded := fold(word)
		// The model OrderItem has the table order_items.
		isModel := folded+"s" == n.folded && strings.Contains(n.spellings[0], "_") && strings.HasPrefix(line, "class "+word)
		// What a test calls after a name is not that name.
		isPart := n.isPartOf(word) && (n.mayBeTest() || !isTest(file) && !strings.HasPrefix(folded, "test"))
		if (folded == n.folded || isPart || isModel) && !slices.Contains(others, word) {
			return true
		}
	}
	if n.isAccessor && words.HasSuffix(file, ".go", ".js", ".jsx", ".ts", ".tsx", ".rs", ".cs") {
		return false // these languages spell their accessors out
	}
	return slices.ContainsFunc(n.stems, func(stem string) bool { return words.Has(line, stem) })
}

// isPartOf reports whether a longer name has this one's words, joined in the same way.
func (n name) isPartOf(longer string) bool {
	return slices.ContainsFunc(n.spellings, func(spelling string) bool {
		spelling = strings.ToLower(spelling)
		at := strings.Index(strings.ToLower(longer), spelling)
		if at < 0 {
			return false
		}
		rest := strings.TrimPrefix(longer[at+len(spelling):], "s")
		return rest == "" || !unicode.IsLower(rune(rest[0]))
	})
}

// isBoundIn reports whether a file gained a setting that a library fills from the variable of this name:
// "shop.max-size" for SHOP_MAX_SIZE, or "max_size" where "SHOP" is given as a prefix.
func (n name) isBoundIn(file string, gained []string) bool {
	variable := n.spellings[0]
	prefix, setting, _ := strings.Cut(variable, "_")
	if setting == "" || variable != strings.ToUpper(variable) {
		return false
	}
	givesPrefix := slices.ContainsFunc(strings.Split(strings.ReplaceAll(strings.ToUpper(file), "'", `"`), "\n"), func(line string) bool {
		return strings.Contains(line, "PREFIX") && words.Any(line, `"`+prefix+`"`, `"`+prefix+`_"`)
	})
	return slices.ContainsFunc(gained, func(line string) bool {
		return !isCommentLine(line) && (givesPrefix && words.Mention(line, setting) || strings.Contains(line, strings.ToLower(prefix)+".") && words.Mention(line, variable))
	})
}

// mayBeTest reports whether the name reads as a test's does: it says so, or is a phrase in lower case.
func (n name) mayBeTest() bool {
	return words.Any(n.folded, "test", "mock", "fake", "fixture") || strings.Count(n.spellings[0], "_") > 1 && n.spellings[0] == strings.ToLower(n.spellings[0])
}

// namesFile reports whether a path stands for the name, as that of a component or a route may.
func (n name) namesFile(file string) bool {
	for part := range strings.SplitSeq(strings.TrimSuffix(file, path.Ext(file)), "/") {
		if part != "" && len(part) >= len(n.folded) && fold(part) == n.folded {
			return !n.isFlag && !isDocument(file)
		}
	}
	return false
}

// A sighting is a line that has a name, cut around it.
type sighting struct {
	file                string
	line                int
	text, before, after string
	medium              medium
	// changed is set for a line that only one side of the work has.
	changed bool
}

// A medium is the kind of text that a name stands in.
type medium int

const (
	inCode medium = iota
	// inComment is a whole line of comment. inProse is a document, a block of text, or what may be a comment.
	inComment
	inProse
)

// sightings finds the name in a file's text.
func (n name) sightings(file, text string) (all []sighting) {
	if !words.Any(text, n.spellings...) {
		return nil
	}
	// closer ends the block comment or docstring that is open.
	number, closer, previous := 0, "", ":"
	for line := range strings.Lines(text) {
		line, number = strings.TrimSpace(line), number+1
		rest := line
		for _, marks := range [][2]string{{"/*", "*/"}, {"<!--", "-->"}, {`"""`, `"""`}} {
			if after, opens := strings.CutPrefix(line, marks[0]); opens && closer == "" && (marks[0] != marks[1] || strings.HasSuffix(previous, ":")) {
				rest, closer = after, marks[1]
			}
		}
		for _, s := range n.within(line) {
			s.file, s.line = file, number
			switch {
			case isDocument(file):
				s.medium = inProse
			case isCommentLine(line):
				s.medium = inComment
			case closer != "" && !words.Any(s.before, "*/", "-->"), words.Any(s.before, " // ", " # ", " /* "):
				s.medium = inProse
			}
			all = append(all, s)
		}
		if previous = line; strings.Contains(rest, closer) {
			closer = ""
		}
	}
	return all
}

func (n name) within(line string) (all []sighting) {
	for _, spelling := range n.spellings {
		for from, at := 0, strings.Index(line, spelling); at >= 0 && len(all) < maxInLine; at = strings.Index(line[from:], spelling) {
			s := sighting{text: line, before: line[:from+at], after: line[from+at+len(spelling):]}
			from += at + len(spelling)
			switch {
			case strings.TrimRightFunc(s.before, isWordRune) != s.before, strings.TrimLeftFunc(s.after, isWordRune) != s.after:
			case n.isRoute && !words.HasSuffix(s.before, "/", `"`, "'", ":"):
			case n.isFlag && (words.HasSuffix(s.before, ".", "/", "import ") || words.HasPrefix(s.after, ".", "-")): // `--json` is not package.json
			default:
				all = append(all, s)
			}
		}
	}
	return all
}

// maxInLine keeps a minified file from costing more than it is worth.
const maxInLine = 8

func isWordRune(c rune) bool {
	return c == '_' || c < unicode.MaxASCII && (unicode.IsLetter(c) || unicode.IsDigit(c))
}

// shapes tell a definition from a use by the text before and after the name.
var shapes = sync.OnceValue(func() (s struct{ keyword, modifiers, call, assigns *regexp.Regexp }) {
	s.keyword = regexp.MustCompile(`(?:\b(?:func|function\*?|fun|fn|def[np]?|sub|proc|class|struct|type|interface|enum|trait|record|const|let|var|val|define) +(?:\w+[.:])?|^func \(.*\) )$`)
	s.modifiers = regexp.MustCompile(`^(?:[\w<>\[\]*&:?]+ +[*&]?)*$`)
	s.call = regexp.MustCompile(`(?:[.=(]|\b(?:return|await|new|throw|assert|if)) *$`)
	s.assigns = regexp.MustCompile(`^["'\]]* *(?::[^=(]*)?=(?:[^=>]|$)`)
	return s
})

func (s sighting) defines() bool {
	hasBody := words.HasPrefix(s.after, "(", " (") && strings.Contains(s.after, "{") && !words.Any(s.after, "=>", "function", "func(", "({")
	return s.medium == inCode && (shapes().keyword.MatchString(s.before) || shapes().assigns.MatchString(s.after) ||
		hasBody && shapes().modifiers.MatchString(s.before) && !shapes().call.MatchString(s.before))
}

// onlyUses reports whether the line surely calls or imports the name. A line in an unknown language does neither.
func (s sighting) onlyUses() bool {
	isCall := strings.HasPrefix(s.after, "(") && (shapes().call.MatchString(s.before) || s.before == "" && words.HasSuffix(s.after, ");", ")"))
	return !s.defines() && (isCall || isImport(s.text))
}

// isArgument reports whether a flag is passed to a program by a script, a recipe or a workflow. A shell's own flags are patterns of a case.
func (s sighting) isArgument() bool {
	isCommandLine := !isSource(s.file) || strings.HasSuffix(s.file, ".sh")
	isCase := words.HasPrefix(strings.TrimLeft(s.after, " =*"), ")", "|-", "| -")
	return isCommandLine && strings.HasSuffix(" "+s.before, " --") && (!isCase || strings.Contains(s.before, "("))
}

// isQuoted reports whether the name stands in a string that opens on its line, and is no key there.
func (s sighting) isQuoted() bool {
	isOpen := func(quote string) bool {
		return strings.Count(s.before, quote)%2 == 1 && strings.Contains(s.after, quote)
	}
	return (isOpen(`"`) || isOpen("'") && !strings.HasSuffix(s.file, ".rs")) && !words.HasPrefix(s.after, `":`, "':") && !s.defines()
}

func isCommentLine(line string) bool { return words.HasPrefix(line, "//", "# ", "-- ", ";; ") }

func isImport(line string) bool {
	return words.HasPrefix(line, "import ", "from ", "use ", "using ", "require ", "#include") ||
		words.HasPrefix(line, "const ", "let ", "var ") && strings.Contains(line, "= require(")
}

func isDocument(file string) bool {
	return isMarkup(file) || isHistory(file) || toolchain.IsLockfile(file)
}

func isMarkup(file string) bool {
	return words.HasSuffix(file, ".md", ".mdx", ".rst", ".adoc")
}

// isTest goes by the usual names of test files and folders, in any language.
func isTest(file string) bool {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	return !isDocument(file) && (words.Any("/"+file, "/test/", "/tests/", "/__tests__/", "/spec/", "/test_") ||
		words.HasSuffix(stem, "_test", ".test", "_spec", ".spec", "Test", "Tests") || stem == "test" || stem == "tests")
}
