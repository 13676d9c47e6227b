package patterns

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// names tells what a code span or a bare run of ASCII stands for, in any language.
type names struct {
	// The common file explains each list.
	extensions, weakExtensions, infixes, files, notFiles, receivers, members, roots, hosts, sites, trunks map[string]bool
	launchers, runners, narrowingFlags, valueFlags, wholeArguments, data, jobs, manifests                 map[string]bool

	scriptRunners, bareRunners, notScripts, routeExtensions, spellings map[string]bool

	signatures, positions, placeholders []string

	// tools and scripts give the kind of check that a program or a script name runs.
	tools, scripts map[string]class
}

// newNames reads the common file's tables, and teaches words the tools that are unmistakable outside a code span.
func newNames(file *languageFile, words *lexicon) (*names, error) {
	list := func(name string) map[string]bool {
		members := make(map[string]bool, strings.Count(file.Names[name], ",")+1)
		eachPhrase(file.Names[name], func(p string) { members[p] = true })
		return members
	}
	phrases := func(name string) (all []string) {
		eachPhrase(file.Names[name], func(p string) { all = append(all, p) })
		return all
	}
	n := &names{
		signatures: phrases("signatures"), positions: phrases("positions"), placeholders: phrases("placeholders"),
		routeExtensions: list("route-extensions"), spellings: list("spellings"),
		extensions: list("extensions"), files: list("files"), notFiles: list("not-files"), receivers: list("receivers"),
		weakExtensions: list("weak-extensions"), members: list("members"), infixes: list("infixes"),
		roots: list("roots"), hosts: list("hosts"), launchers: list("launchers"), runners: list("runners"),
		narrowingFlags: list("narrowing-flags"), valueFlags: list("value-flags"), wholeArguments: list("whole-arguments"),
		scriptRunners: list("script-runners"), bareRunners: list("bare-runners"), notScripts: list("not-scripts"),
		data: list("data-extensions"), jobs: list("jobs"), manifests: list("manifests"),
		sites: list("sites"), trunks: list("trunks"), tools: make(map[string]class, 256), scripts: map[string]class{},
	}
	for trunk := range n.trunks {
		words.add(trunk, new(setOf(cTrunk)))
	}
	ordinary := list("ordinary-words")
	for key, phrases := range file.Tools {
		job, isScript := strings.CutSuffix(key, "-scripts")
		kind, err := classNamed(job)
		if err != nil || !checkClasses().has(kind) && kind != cFormat {
			return nil, fmt.Errorf("%q is no kind of check", job)
		}
		classes := classesOf(kind).with(setOf(cTool))
		eachPhrase(phrases, func(p string) {
			if isScript {
				n.scripts[p] = kind
				return
			}
			n.tools[p] = kind
			if !ordinary[p] {
				words.add(p, &classes)
			}
		})
	}
	return n, nil
}

// code classifies the inside of a code span.
func (n *names) code(text string) token {
	t := token{text: text}
	if url, ok := urlIn(text); ok {
		t = n.address(url)
	} else if runs := n.commands(text); runs != nil {
		t.classes = setOf(cCommand)
		for _, run := range runs {
			t.classes = t.classes.with(classesOf(run.kind))
		}
		if !strings.Contains(text, " ") {
			t.classes = t.classes.with(setOf(cName))
		}
	} else if job, part, _ := strings.Cut(text, ":"); n.jobs[job] && !strings.Contains(part, " ") {
		if t.classes = setOf(n.scripts[job]); part != "" {
			t.classes = t.classes.with(setOf(cName))
		}
	} else if named, ok := n.named(text); ok {
		t = named
	} else if count, ok := passedIn(text); ok {
		t = token{text: count, classes: setOf(cNumber, cTick)}
	} else if code, _, _ := strings.Cut(strings.TrimPrefix(text, "HTTP "), " "); isStatus(code) {
		t = token{text: code, classes: statusClasses(code)}
	} else if hash, _, _ := strings.Cut(text, " "); isHash(hash) {
		t = token{text: hash, classes: setOf(cHash)}
	} else if n.trunks[text] {
		t.classes = setOf(cName, cTrunk)
	} else if text != "" && !strings.Contains(text, " ") {
		t.classes = identifierClasses(text)
	}
	t.classes = t.classes.with(setOf(cCode)).with(n.symbolClasses(t))
	return t
}

// passedIn reads the count of a green summary such as "12 passed, 1 skipped in 0.4s".
func passedIn(text string) (string, bool) {
	count, rest, _ := strings.Cut(text, " passed")
	passed, total, ok := numberIn(count)
	if !ok || count == text || passed == 0 || total > passed {
		return "", false
	}
	for word := range strings.FieldsSeq(strings.ReplaceAll(rest, ",", " ")) {
		if !asciiDigit(word[0]) && !slices.Contains([]string{"in", "skipped", "warning", "warnings"}, word) {
			return "", false
		}
	}
	return count, true
}

// bare classifies a run of ASCII outside a code span. An ordinary word is not ok.
func (n *names) bare(chunk string) (token, bool) {
	if isURL(chunk) {
		return n.address(chunk), true
	}
	if t, ok := n.named(chunk); ok && (!t.is(cKey) || strings.ContainsAny(chunk, "_=")) {
		return t, true
	}
	if looksLikeIdentifier(chunk) {
		return token{text: chunk, classes: identifierClasses(chunk)}, true
	}
	if asciiDigit(chunk[0]) && strings.Contains(chunk, ",") {
		return token{text: chunk, classes: setOf(cWord)}, true
	}
	return token{}, false
}

func (n *names) named(text string) (token, bool) {
	t := token{text: text}
	key, _, _ := strings.Cut(strings.TrimPrefix(text, "export "), "=")
	if passed, total, ok := numberIn(text); ok {
		t.classes = setOf(cNumber)
		switch {
		case passed == 0:
			t.classes = setOf(cNumber, cZero)
		case total == passed:
			t.classes = setOf(cNumber, cRatio)
		case isStatus(text):
			t.classes = statusClasses(text)
		}
		if len(text) >= 7 && isHex(text) {
			t.classes = setOf(cHash)
		}
	} else if path, classes := n.path(text); classes != (classSet{}) {
		t.text, t.classes = path, classes
	} else if isKey(key) {
		t.classes = setOf(cKey, cName)
	} else if isHash(text) {
		t.classes = setOf(cHash)
	}
	return t, t.classes != classSet{}
}

// numberIn reads "1,038" or "9/12".
func numberIn(text string) (number, outOf int, ok bool) {
	if text == "" || !asciiDigit(text[0]) || len(text) > 16 {
		return 0, 0, false
	}
	first, second, isRatio := strings.Cut(strings.ReplaceAll(text, ",", ""), "/")
	number, err := strconv.Atoi(first)
	if err == nil && isRatio {
		outOf, err = strconv.Atoi(second)
	}
	return number, outOf, err == nil
}

func isStatus(s string) bool {
	return len(s) == 3 && s[0] >= '1' && s[0] <= '5' && asciiDigit(s[1]) && asciiDigit(s[2])
}

func statusClasses(code string) classSet {
	if code >= "400" {
		return setOf(cNumber, cStatus, cErrorStatus)
	}
	return setOf(cNumber, cStatus)
}

func isHex(s string) bool { return strings.Trim(s, "0123456789abcdef") == "" }

func isHash(s string) bool {
	return len(s) >= 7 && len(s) <= 40 && isHex(s) && strings.ContainsAny(s, "0123456789")
}

func isKey(s string) bool {
	return len(s) >= 2 && s[0] >= 'A' && s[0] <= 'Z' && strings.Trim(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == ""
}

// isCapitals takes PORT and also CORS. Only the words around one tell whether it is a key.
func isCapitals(s string) bool { return len(s) >= 3 && isKey(s) && !strings.Contains(s, "_") }

func identifierClasses(name string) classSet {
	if strings.HasPrefix(name, "test_") || strings.HasPrefix(name, "Test") || strings.HasSuffix(name, "Test") || strings.HasSuffix(name, "Tests") || strings.Contains(name, "::test") {
		return setOf(cName, cTestName)
	}
	return setOf(cName)
}

// looksLikeIdentifier takes camelCase, snake_case, dotted and scoped names, and TestNames.
func looksLikeIdentifier(s string) bool {
	if strings.ContainsAny(strings.Trim(s, "._"), "._:@#$=") {
		return true
	}
	for i := 2; i < len(s); i++ {
		if s[i] >= 'A' && s[i] <= 'Z' && s[i-1] >= 'a' && s[i-1] <= 'z' {
			return s[0] >= 'a' || strings.HasPrefix(s, "Test") || strings.HasSuffix(s, "Test")
		}
	}
	return false
}

// isURL wants at least one character after the prefix.
func isURL(s string) bool {
	return s != "" && words.HasPrefix(s[:len(s)-1], "http://", "https://", "localhost:", "localhost/", "127.0.0.1:", "127.0.0.1/", "0.0.0.0:", "[::1]:")
}

// address tells a server on this machine from one elsewhere, and both from a site that is only ever cited.
func (n *names) address(url string) token {
	host := strings.TrimPrefix(strings.TrimPrefix(url, "http://"), "https://")
	host, _, _ = strings.Cut(host, "/")
	name, _, hasPort := strings.Cut(host, ":")
	switch {
	case hasPort, strings.HasSuffix(name, "localhost"), strings.HasPrefix(name, "127."):
		return token{text: url, classes: setOf(cURL, cLocal)}
	case n.sites[strings.TrimPrefix(name, "www.")], strings.HasPrefix(name, "docs."):
		return token{text: url, classes: setOf(cQuote)}
	}
	return token{text: url, classes: setOf(cURL)}
}

// urlIn finds the address in a code span that is a URL, a request line or a call of an HTTP client.
func urlIn(text string) (string, bool) {
	first, _, _ := strings.Cut(text, " ")
	if isURL(first) {
		return first, true
	}
	if !isMethod(first) && first != "curl" && first != "wget" && first != "http" {
		return "", false
	}
	for field := range strings.FieldsSeq(text) {
		if field = strings.Trim(field, `"'`); isURL(field) {
			return field, true
		}
	}
	return "", false
}

func isMethod(s string) bool {
	return slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}, s)
}
