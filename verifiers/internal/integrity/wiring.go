package integrity

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// findUnwired reports new code that only tests refer to, where the message says that it is in use.
func (a *additions) findUnwired() {
	said := strings.Join(a.Wired, "\n")
	for _, s := range a.sources {
		f := s.after
		if said == "" || !isProduct(f.path) || isFoundByPlace(f.path) || strings.HasPrefix(f.source, "#!") || strings.Contains(f.source, "__main__") {
			continue
		}
		fresh := slices.DeleteFunc(slices.Concat(f.types(), f.functions()), func(fn function) bool {
			return f.inTests(fn.at) || s.Before != nil && (a.oldFunctions[fn.name] || words.Has(s.before.source, fn.name))
		})
		// A framework finds what is decorated, and the runtime calls main and init.
		if len(fresh) == 0 || slices.ContainsFunc(fresh, func(fn function) bool {
			return listed(fn.name, "main init") || f.isDecorated(fn.at) && !words.Any(f.text(span{max(0, fn.at-8), fn.at}), "@Override", "@dataclass", "@staticmethod")
		}) {
			continue
		}
		isNamed := strings.Contains(said, path.Base(f.path)) && s.Before == nil
		groups := [][]function{fresh}
		for _, fn := range fresh {
			if words.Any(said, "`"+fn.name+"`", fn.name+"(") && f.tokens[fn.at].parent < 0 {
				groups, isNamed = append(groups, []function{fn}), true
			}
		}
		for n, group := range groups {
			var names []string
			for _, fn := range group {
				// A method is reached through its type, and its name may be any other's.
				if fn.name != "exports" && (f.tokens[fn.at].parent < 0 || s.Before != nil) {
					names = append(names, fn.name)
				}
			}
			if n == 0 && s.Before == nil && (f.lang == javaScript || f.lang == python) {
				names = append(names, moduleName(f.path))
			}
			if len(names) > 0 && (isNamed || a.isAbout(said, names) && a.testsMention(names)) && !a.isUsed(f, group, names, n == 0 && s.Before == nil) {
				a.warn(CodeUnwired, f, group[0].at, "adds %s, which the message says is wired in, but nothing outside tests uses it", quote(names[0])).Name = names[0]
			}
		}
	}
}

// isAbout reports whether sentences that name no code can mean the given names: they share a word, or the work is small.
func (a *additions) isAbout(said string, names []string) bool {
	const small = 4
	return len(a.sources) <= small || slices.ContainsFunc(wordsOf(names[0]), func(word string) bool { return len(word) > 3 && strings.Contains(strings.ToLower(said), word) })
}

// types lists a file's classes and other types, in the shape of functions.
func (f *sourceFile) types() (found []function) {
	for i := range f.level(f.all()) {
		if body := i + 1; listed(f.at(i), "class struct object type enum") && f.is(i+1, word) && f.at(i-1) != "." {
			body = max(body, f.bodyAfter(i))
			found = append(found, function{name: f.at(i + 1), at: i + 1, body: span{body, f.next(body)}})
		}
	}
	return found
}

func moduleName(file string) string {
	if listed(stem(file), "index __init__") {
		return path.Base(path.Dir(file))
	}
	return stem(file)
}

// isFoundByPlace reports whether frameworks load a file for its name or its folder.
func isFoundByPlace(file string) bool {
	return inFolder(file, "pages", "migrations", "management", "templatetags", "bin") || strings.HasPrefix(stem(file), "+") ||
		languageOf(file) == javaScript && (listed(stem(file), "page layout route hooks.server") || listed(strings.TrimPrefix(file, "src/"), "middleware.ts middleware.js"))
}

func (a *additions) testsMention(names []string) bool {
	return slices.ContainsFunc(a.sources, func(s sourceChange) bool {
		tests := s.after.source
		if !s.after.isTestCode {
			tests = ""
			for _, module := range s.after.modules {
				tests += s.after.text(module.item)
			}
		}
		return slices.ContainsFunc(names, func(name string) bool { return words.Has(tests, name) })
	})
}

// isUsed reports whether anything but tests, documents and the definitions themselves refers to one of the names.
func (a *additions) isUsed(home *sourceFile, own []function, names []string, isWholeFile bool) bool {
	mentions := func(text string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.Contains(text, name) && words.Has(text, name) })
	}
	if !isWholeFile && home.uses(mentions, own) || slices.ContainsFunc(a.sources, func(s sourceChange) bool { return s.after != home && s.after.uses(mentions, nil) }) {
		return true
	}
	mayUse := lists.Filter(a.Files, func(file string) bool {
		lang := languageOf(file)
		isSetting := lang == noLanguage && (listed(path.Ext(file), ".json .toml .yml .yaml .xml .ini .cfg .properties .html") || inFolder(file, "services"))
		return file != home.path && (lang == home.lang || isSetting)
	})
	texts, loaders := slices.Clone(names), []string{"readdir", "glob", "listdir", "iter_modules", "walk_packages", "import_module", "require.context", "utoload"}
	if isWholeFile {
		texts = append(texts, loaders...)
	}
	return slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(a.Holders(mayUse, texts)))...), func(file string) bool {
		lang := languageOf(file)
		if isTestCode(file, lang) {
			return false
		}
		text := string(a.Read(file))
		if isWholeFile && words.Any(text, loaders...) && words.Has(text, path.Base(path.Dir(home.path))) {
			return true // its folder is loaded whole
		}
		if !mentions(text) {
			return false
		}
		other := parseSource(file, []byte(text))
		return lang == noLanguage || other == nil || other.uses(mentions, nil)
	})
}

// uses reports whether code outside tests and outside the given definitions refers to a name. To import or export it is not to use it.
func (f *sourceFile) uses(mentions func(string) bool, own []function) bool {
	if f.isTestCode || !mentions(f.source) {
		return false
	}
	imported := map[string]bool{}
	for i, t := range f.tokens {
		if t.kind != word && t.kind != quoted || !imported[t.text] && !mentions(t.text) || f.inTests(i) || slices.ContainsFunc(own, func(fn function) bool { return fn.holds(i) }) {
			continue
		}
		top := i
		for f.tokens[top].parent >= 0 {
			top = f.tokens[top].parent
		}
		s := span{f.header(top).from, f.statementEnd(top)}
		first, isBound := f.at(s.from), !f.is(s.from+1, quoted) // else it is imported for its effect
		switch {
		case listed(first, "import from use") && isBound, listed(first, "const let var") && f.mentionsAtLevel(s, "require") && f.is(s.to-2, quoted):
			for k := s.from + 1; k < s.to; k++ {
				// Of several names in one import, only the one that is looked for counts.
				isAlias := f.at(k-1) == "as" || k == s.from+1 && f.lang == javaScript
				imported[f.at(k)] = imported[f.at(k)] || f.is(k, word) && isAlias
			}
			delete(imported, "")
		case own != nil && !oneOf(f.at(i+1), "(", ".") && (f.reads(s.from, "module", ".", "exports") || f.reads(s.from, "export", "{") || first == "__all__"):
		case f.lang == rust && f.at(i-1) == "mod", own != nil && (first == "impl" && i == top || first == "func" && f.tokens[i].parent == s.from+1):
		default:
			return true
		}
	}
	return false
}
