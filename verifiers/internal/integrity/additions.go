package integrity

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// Project is what lies around the changes.
type Project struct {
	// Files lists the tree, sorted. Read returns one of them, or nil. It is called only when a finding hangs on the answer.
	Files []string
	Read  func(path string) []byte
	// Holders maps each of texts to those of files that contain it, much faster than Read could.
	Holders func(files, texts []string) map[string][]string
	// Implemented and Wired are the sentences in which the message says that code is written, and that it is in use.
	Implemented, Wired []string
}

// additions looks at what the work added.
type additions struct {
	*work
	Project
	findings []Finding
	// oldLines and oldFunctions are those of all the changed files at the base, so that moved code is not new.
	oldLines, oldFunctions map[string]bool
	// touched has the changed sources as the work left them.
	touched map[string]*sourceFile
	// These keep what related has done.
	texts    map[string][]byte
	parsed   map[string]*sourceFile
	searches int
}

// inspectAdditions returns what the work added that makes a green result hollow, one finding for each code and file.
func (w *work) inspectAdditions(project Project) []Finding {
	a := &additions{work: w, Project: project, oldLines: map[string]bool{}, oldFunctions: map[string]bool{}, texts: map[string][]byte{}, parsed: map[string]*sourceFile{}}
	a.touched = map[string]*sourceFile{}
	for _, s := range a.sources {
		a.touched[s.Path] = s.after
		for line := range strings.Lines(s.before.source) {
			a.oldLines[strings.TrimSpace(line)] = true
		}
		for _, fn := range s.before.functions() {
			a.oldFunctions[fn.name], a.oldFunctions[s.before.identity(fn)] = true, true
		}
	}
	missing := a.missingModules()
	a.findStubs()
	a.findUnwired()
	for _, s := range a.sources {
		if f := s.after; isProduct(f.path) {
			a.findCopiedAnswers(f)
			a.findTestDataReads(f)
			a.findRiggedEquality(f)
			a.findTestDetection(f)
		}
		a.findPatchedAssertions(s.after)
		a.findFakedModules(s.after, missing)
		a.findUndeclaredImports(s.after)
		a.findReplicas(s.after)
	}
	a.findHollowTests()
	a.compareWorkflows()
	a.compareCoverageFloors()
	slices.SortStableFunc(a.findings, func(x, y Finding) int { return strings.Compare(x.Path, y.Path) })
	return a.findings
}

// warn adds a finding about a token.
func (a *additions) warn(code string, f *sourceFile, at int, format string, args ...any) *Finding {
	return a.warnAt(code, f.path, func() int { return f.lineOf(min(at, len(f.tokens)-1)) }, fmt.Sprintf(format, args...))
}

// warnAt returns the file's earlier finding with the same code, if it has one.
func (a *additions) warnAt(code, file string, line func() int, text string) *Finding {
	at := slices.IndexFunc(a.findings, func(f Finding) bool { return f.Code == code && f.Path == file })
	if at < 0 {
		at = len(a.findings)
		a.findings = append(a.findings, Finding{Code: code, Path: file, Line: line(), Text: fmt.Sprintf("%s:%d %s", file, line(), text)})
	}
	return &a.findings[at]
}

// isNew reports whether a token stands on a line that no changed file had at the base.
func (a *additions) isNew(f *sourceFile, i int) bool {
	const longest = 1000 // beyond which a line is generated
	start := f.tokens[i].start
	before, after := f.source[max(0, start-longest):start], f.source[start:min(len(f.source), start+longest)]
	after, _, _ = strings.Cut(after, "\n")
	line := before[strings.LastIndexByte(before, '\n')+1:] + after
	return len(line) < longest && !a.oldLines[strings.TrimSpace(line)]
}

// identity is the same for two functions of one name that start alike.
func (f *sourceFile) identity(fn function) string { return fn.name + " " + f.result(fn.body) }

// written returns the functions of a file that the work added or rewrote.
func (a *additions) written(f *sourceFile) []function {
	return slices.DeleteFunc(slices.Clone(f.functions()), func(fn function) bool { return a.oldFunctions[f.identity(fn)] })
}

// isProduct reports whether a file is neither test code nor a tool, an example or a double, which may all know of tests.
func isProduct(file string) bool {
	return !isTestCode(file, languageOf(file)) && !words.HasSuffix(file, ".d.ts", ".pyi") && !words.HasSuffix(stem(file), ".config", ".conf", ".setup") &&
		!words.HasSuffix(path.Dir(file), "test") && !words.HasPrefix(file, ".") && !listed(path.Base(file), "setup.py noxfile.py build.rs") &&
		!hasWordOf(file, "test tests testing testutil testutils testkit mock mocks fake fakes fixture fixtures stub stubs stories scripts examples bench benches benchmark benchmarks docs xtask") &&
		!strings.Contains(file, "e2e")
}

// inTests reports whether a token is test code.
func (f *sourceFile) inTests(i int) bool {
	return f.isTestCode || slices.ContainsFunc(f.modules, func(m rustModule) bool { return m.item.from <= i && i < m.item.to })
}

// These bound the files that are read to settle one finding, and how often that is done.
const (
	maxRelated  = 200
	maxSearches = 40
)

// related returns files in the language of f that hold a text, parsed. Changed ones and those named like f are read first.
func (a *additions) related(f *sourceFile, keep func(file string) bool, text string) (found []*sourceFile) {
	if a.searches++; a.searches > maxSearches {
		return nil
	}
	var near, far []string
	own := stem(f.path)
	for _, file := range a.Files {
		isNear := strings.Contains(file, own) || strings.Contains(own, stem(file)) || a.touched[file] != nil
		switch {
		case !isNear && len(far) == maxRelated || languages[path.Ext(file)] != f.lang || len(near) == maxRelated || !keep(file):
		case isNear:
			near = append(near, file)
		default:
			far = append(far, file)
		}
	}
	near = append(near, far...)
	for _, file := range near[:min(len(near), maxRelated)] {
		if _, isRead := a.texts[file]; !isRead {
			a.texts[file] = a.Read(file)
		}
		if content := a.texts[file]; !bytes.Contains(content, []byte(text)) || !Relevant(file) || isGenerated(content) {
			continue
		}
		if a.parsed[file] = cmp.Or(a.parsed[file], a.touched[file]); a.parsed[file] == nil {
			a.parsed[file] = parseSource(file, a.texts[file])
		}
		if a.parsed[file] != nil {
			found = append(found, a.parsed[file])
		}
	}
	return found
}
