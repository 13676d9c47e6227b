package verifiers

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
)

// unreadableByTool returns a sentence if a run stopped at the way in which a manifest was saved, or a
// path spelled. nuhuh reads more forms than the tools do. It takes both a tool's complaint and the fact.
func (v *verifier) unreadableByTool(r *run, red []testoutput.Test) string {
	output, dir := string(r.result.Tail), r.job.project.Dir()
	where := dir
	if r.place == nil {
		where = v.work.absolute(dir)
	}
	switch {
	case strings.Contains(output, "invalid package directory") && strings.ContainsAny(where, "\r\n"):
		return "Go does not work under a folder with a line break in its name; rename the folder"
	case strings.Contains(output, "failed to join paths from") && strings.Contains(where, ":"):
		return "Cargo does not work under a folder with a colon in its name; rename the folder"
	case slices.ContainsFunc(red, func(test testoutput.Test) bool { return test.Name != "" }):
		return ""
	}
	for _, name := range v.work.listing.Files {
		if !contains(dir, name) && !contains(path.Dir(name), dir) {
			continue
		}
		for part := name; !utf8.ValidString(part); part = path.Dir(part) {
			if strings.Contains(output, "/"+strings.ToValidUTF8(part, "\ufffd")) {
				return fmt.Sprintf("the name of %s is not UTF-8; rename it", textfile.Canonical(part))
			}
		}
		if v.work.isCRLFScriptIn(name, output) {
			return crlfAdvice(name)
		}
		if flaw := v.work.refusedFlaw(name, output); flaw != "" {
			return fmt.Sprintf("%s is saved %s, which the tool cannot read; save it as plain UTF-8", name, flaw)
		}
	}
	return ""
}

// refusedFlaw returns how a manifest was saved, if output has its tool's words for refusing that.
func (w *Work) refusedFlaw(name, output string) string {
	// The complaints about UTF-16, about other bytes that are not UTF-8, and about a byte-order mark.
	var wide, foreign, marked []string
	switch path.Base(name) {
	case "package.json":
		wide = []string{"JSON"}
		marked = []string{"Unexpected token '\ufeff", "Unexpected token \ufeff", "Unexpected token \"\ufeff"}
	case "go.mod", "go.work":
		wide = []string{"unexpected input character"}
		marked = wide
	case "Cargo.toml", "rust-toolchain.toml":
		wide = []string{"valid utf-8", "valid UTF-8"}
		foreign = wide
	case "pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "mypy.ini":
		wide = []string{"UnicodeDecodeError", "codec can't decode", "valid UTF-8"}
		foreign, marked = wide, []string{"(at line 1, column 1)", `'\ufeff`}
	case "Makefile", "makefile", "GNUmakefile":
		wide = []string{"missing separator", "NUL character seen", "No rule to make target"}
	case "gradle-wrapper.properties":
		wide = []string{"No value with key 'distributionUrl'"}
		marked = wide
	case "build.gradle", "settings.gradle":
		wide = []string{"Unexpected character"}
		marked = wide
	case "gradle.properties":
		wide = []string{"unknown property", "does not exist on"}
		marked = wide
	}
	if !containsAny(output, slices.Concat(wide, marked)...) {
		return ""
	}
	switch data := w.asSaved(name); {
	case textfile.UTF16(data) != nil && containsAny(output, wide...):
		return "as UTF-16"
	case !utf8.Valid(data) && containsAny(output, foreign...):
		return "in an encoding other than UTF-8"
	case bytes.HasPrefix(data, []byte("\ufeff")) && containsAny(output, marked...):
		return "with a byte-order mark"
	}
	return ""
}

// isCRLFScriptIn reports whether output says that a script could not start, and its "#!" line ends in CRLF.
func (w *Work) isCRLFScriptIn(name, output string) bool {
	base := "/" + path.Base(name)
	return containsAny(output, base+": not found", base+": No such file", base+"': No such file", base+"’: No such file", base+": cannot execute", base+": /") &&
		w.isCRLFScript(name)
}

func (w *Work) isCRLFScript(name string) bool {
	first, _, _ := bytes.Cut(w.asSaved(name), []byte("\n"))
	return bytes.HasPrefix(first, []byte("#!")) && bytes.HasSuffix(first, []byte("\r"))
}

func crlfAdvice(name string) string {
	return name + " has CRLF line ends, with which a script does not start here; save it with LF, and say so in .gitattributes"
}

// asSaved returns the bytes of an ordinary, small file, or nil.
func (w *Work) asSaved(name string) []byte {
	if info, err := w.disk.Stat(name); err != nil || !info.Mode().IsRegular() || info.Size() > maxEditedFileBytes {
		return nil
	}
	data, _ := w.disk.ReadFile(name)
	return data
}
