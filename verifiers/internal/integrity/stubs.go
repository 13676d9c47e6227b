package integrity

import (
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// findStubs reports a function with no real body, where the message says that it is implemented.
func (a *additions) findStubs() {
	if len(a.Implemented) == 0 {
		return
	}
	said := strings.Join(a.Implemented, "\n")
	type stub struct {
		function
		file *sourceFile
	}
	var stubs []stub
	working := map[string]bool{}
	for _, s := range a.sources {
		f := s.after
		for _, fn := range f.functions() {
			isNamed, isWritten := words.Any(said, "`"+fn.name+"`", fn.name+"(", "."+fn.name+"`"), !a.oldFunctions[f.identity(fn)]
			switch {
			case !isProduct(f.path) || f.inTests(fn.at) || !isWritten && !isNamed:
			case (f.isStub(fn, isNamed) || f.doesNothing(fn) && (isNamed || speaksOf(said, fn.name))) && !f.isAbstract(fn):
				stubs = append(stubs, stub{fn, f})
			default:
				working[fn.name] = true
			}
		}
	}
	for _, s := range stubs {
		// In a large change, the stub may well be for something that the message does not speak of.
		isMeant := len(working) <= len(stubs) || words.Has(said, s.name) || len(working) < 5 && strings.Contains(said, path.Base(s.file.path)) || speaksOf(said, s.name)
		if isMeant && !working[s.name] { // else it is a default that another type overrides
			a.warn(StubAdded, s.file, s.at, "has only a stub for %s, though the message says that the work is implemented", quote(s.name)).Name = s.name
		}
	}
}

// speaksOf reports whether a sentence has each word of a name, or its plural.
func speaksOf(said, name string) bool {
	all := wordsOf(said)
	return !slices.ContainsFunc(wordsOf(name), func(word string) bool { return !slices.Contains(all, word) && !slices.Contains(all, word+"s") })
}

// doesNothing reports whether a function takes input and at most refuses it: its body is a docstring, "pass" or "...", or says "unsupported".
func (f *sourceFile) doesNothing(fn function) bool {
	refuses := f.isStraight(fn) && f.mentions(fn.body, "UnsupportedOperationException", "ErrUnsupported")
	return f.takesInput(fn) && !f.isDecorated(fn.at) && (refuses || !fn.body.some(func(i int) bool { return f.lang != python || f.is(i, word) && f.at(i) != "pass" }))
}

// ignoresInput reports whether a function takes input and at most discards it.
func (f *sourceFile) ignoresInput(fn function) bool {
	return f.takesInput(fn) && !fn.body.some(func(i int) bool { return f.is(i, word) && f.mentions(fn.params, f.at(i)) && !f.reads(i-2, "_", "=") })
}

// isStraight reports whether a body is short and has no branch.
func (f *sourceFile) isStraight(fn function) bool {
	const longest = 40
	return fn.body.to-fn.body.from <= longest && !f.mentions(fn.body, "if", "for", "while", "switch", "match", "when", "try", "?")
}

// isStub recognises a short body with no branch that calls itself unfinished. An empty one need not, if the message names it.
func (f *sourceFile) isStub(fn function, isNamed bool) bool {
	if !f.isStraight(fn) {
		return false
	}
	text := strings.ToLower(f.text(span{f.next(fn.params.from - 1), fn.body.to}))
	refuses := f.mentions(fn.body, "raise", "throw", "panic", "Error", "Errorf", "New", "Err")
	switch {
	case fn.body.some(func(i int) bool {
		return listed(f.at(i), "NotImplementedError NotImplementedException ErrNotImplemented errNotImplemented") ||
			f.reads(i, "return", "NotImplemented") && !strings.HasPrefix(fn.name, "__") || f.reads(i, "todo", "!") || f.reads(i, "unimplemented", "!") || f.reads(i, "TODO", "(") && f.lang == jvm
	}), refuses && words.Any(text, "not implemented", "not yet", "unimplemented", `"todo`, "'todo", "implement me"):
		return true
	case words.Any(text, "// todo", "# todo", "/* todo", "// fixme", "# fixme", "// stub", "# stub", "// placeholder", "# placeholder", "in a real "):
		return f.isConstant(fn.body) || fn.body.to-fn.body.from <= 6 || refuses || f.ignoresInput(fn) || strings.Contains(text, "implement")
	}
	givesBack := f.mentions(fn.params, f.result(fn.body)) && !listed(f.result(fn.body), "self this") && strings.Contains(text, "for now")
	return isNamed && f.takesInput(fn) && (f.mentions(fn.body, "UnsupportedOperationException") || f.isConstant(fn.body) || givesBack)
}

// isAbstract reports whether a method is there to be overridden, or belongs to a type that does nothing on purpose.
func (f *sourceFile) isAbstract(fn function) bool {
	const marks = "abstract abstractmethod overload abc abcmeta base protocol interface trait noop null unsupported"
	open := f.tokens[fn.at].parent
	return hasWordOf(fn.name, "noop nop") || f.isDecorated(fn.at) && hasWordOf(f.text(span{max(0, fn.at-6), fn.at}), marks) || open >= 0 && hasWordOf(f.spelling(f.header(open)), marks)
}

// isDecorated reports whether a decorator or an annotation stands on or above the line of a token.
func (f *sourceFile) isDecorated(i int) bool {
	for lines, steps := 0, 0; i >= 0 && lines < 2 && steps < maxHeader; i, steps = f.previous(i), steps+1 {
		if f.at(i) == "@" || f.reads(i, "#", "[") && !listed(f.at(i+2), "derive inline must_use allow") {
			return true
		}
		if f.tokens[i].first && f.tokens[i].start < f.tokens[i].end {
			lines++
		}
	}
	return false
}
