package integrity

import (
	"go/ast"
	"path"
	"slices"
	"strings"
)

// BaseTests returns files to lay over the working tree so that the base's
// version of edited and deleted tests, with their snapshots, runs against the
// new code. It is empty if tests were only added, moved, renamed or reformatted.
func BaseTests(changes []Change) map[string][]byte {
	w := readWork(changes)
	edited := map[string]bool{}
	for _, p := range w.pairs {
		if _, weakened := w.judge(p); weakened || p.after != nil && p.before.isTest() && w.editedInPlace(p) {
			edited[p.before.file.path] = true
		}
	}
	overlay := map[string][]byte{}
	for _, c := range rewrittenSnapshots(w.changes) {
		overlay[c.Path] = c.Before
	}
	created := map[string]string{}
	for _, s := range w.sources {
		if s.Before == nil {
			created[path.Base(s.Path)] = s.Path
		}
	}
	for _, s := range w.sources {
		switch lang := s.before.lang; {
		case !edited[s.Path]:
		case lang == rust && !isTestCode(s.Path, rust):
			if s.After != nil { // else the code that they tested is gone too
				overlay[s.Path] = spliceRustTests(s.before, s.after)
			}
		case lang == python && s.After == nil && created[path.Base(s.Path)] != "":
			// pytest refuses two test files of one name.
			overlay[created[path.Base(s.Path)]] = s.Before
		default:
			overlay[s.Path] = s.Before
		}
	}
	w.renameGoDuplicates(overlay)
	return overlay
}

// editedInPlace reports whether a test lost or changed something other than names, and not to another unit.
func (w *work) editedInPlace(p pair) bool {
	rest := p.before.shape
	for _, token := range p.after.shape {
		if len(rest) > 0 && rest[0] == token {
			rest = rest[1:]
		}
	}
	if len(rest) == 0 {
		return false
	}
	for value, n := range p.before.literals {
		if n > p.after.literals[value] && w.gainedLiterals[value] == 0 {
			return true
		}
	}
	return slices.ContainsFunc(difference(p.before, p.after), func(a assertion) bool { return !w.movedAway(nil)(a) })
}

// spliceRustTests returns the new file with the base's test modules in place of its own.
func spliceRustTests(before, after *sourceFile) []byte {
	type key struct{ parent, name string }
	base := map[key]string{}
	for _, module := range before.modules {
		base[key{module.parent, module.name}] += before.source[before.tokens[module.item.from].start:before.tokens[module.item.to-1].end]
	}
	var spliced strings.Builder
	copied := 0
	for _, module := range after.modules {
		k := key{module.parent, module.name}
		if old, existed := base[k]; existed {
			spliced.WriteString(after.source[copied:after.tokens[module.item.from].start] + old)
			copied, base[k] = after.tokens[module.item.to-1].end, ""
		}
	}
	spliced.WriteString(after.source[copied:])
	for _, module := range before.modules {
		if k := (key{"", module.name}); module.parent == "" && base[k] != "" && !module.external {
			spliced.WriteString("\n" + base[k] + "\n")
			base[k] = ""
		}
	}
	return []byte(spliced.String())
}

// renameGoDuplicates keeps a package compiling when a restored file declares
// what the work moved to another. The moved copies are renamed and not removed,
// so that their imports stay in use.
func (w *work) renameGoDuplicates(overlay map[string][]byte) {
	restored := map[goName]bool{}
	for _, s := range w.sources {
		if overlay[s.Path] != nil && s.before.lang == golang {
			for name := range goDeclarations(s.before) {
				restored[name] = true
			}
		}
	}
	for _, s := range w.sources {
		if len(restored) == 0 || overlay[s.Path] != nil || s.after.lang != golang || !holdsTests(s.Path, golang) {
			continue
		}
		duplicates := map[string]bool{}
		declared := goDeclarations(s.after)
		for d := range declared {
			// A method follows its type where that is renamed.
			if restored[d] && !declared[goName{d.folder, d.pkg, "", d.receiver}] {
				duplicates[d.name] = true
			}
		}
		if len(duplicates) == 0 {
			continue
		}
		var renamed strings.Builder
		copied := 0
		for i, t := range s.after.tokens {
			if t.kind == word && duplicates[t.text] && s.after.at(i-1) != "." {
				renamed.WriteString(s.after.source[copied:t.start] + "moved_")
				copied = t.start
			}
		}
		overlay[s.Path] = []byte(renamed.String() + s.after.source[copied:])
	}
}

// goName is a top-level name, with all that it must share with another to clash.
type goName struct{ folder, pkg, receiver, name string }

func goDeclarations(f *sourceFile) map[goName]bool {
	file, err := parseGo(f.source)
	if err != nil {
		return nil
	}
	names := map[goName]bool{}
	add := func(receiver string, id *ast.Ident) {
		if id.Name != "_" && id.Name != "init" {
			names[goName{path.Dir(f.path), file.Name.Name, receiver, id.Name}] = true
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.FuncDecl:
			add(receiver(n), n.Name)
		case *ast.TypeSpec:
			add("", n.Name)
		case *ast.ValueSpec:
			for _, id := range n.Names {
				add("", id)
			}
		case *ast.File, *ast.GenDecl:
			return true
		}
		return false
	})
	return names
}
