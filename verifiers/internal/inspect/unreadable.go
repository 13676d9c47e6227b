package inspect

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// unreadable returns a cause if a run stopped at the way in which a manifest was saved, or a
// path spelled. nuhuh reads more forms than the tools do. It takes both a tool's complaint and the fact.
func unreadable(tree *work.Snapshot, red run.Outcome) *verdict.Cause {
	output, folder := string(red.Tail), red.Dir
	if red.Place == nil {
		folder = tree.Absolute(folder)
	}
	if cause := toolchain.RefusesFolder(output, folder); cause != nil || len(red.Summary.With(testoutput.Failed)) > 0 {
		return cause
	}
	for _, name := range tree.Files {
		if !work.Contains(red.Dir, name) && !work.Contains(path.Dir(name), red.Dir) {
			continue
		}
		for part := name; !utf8.ValidString(part); part = path.Dir(part) {
			if strings.Contains(output, "/"+strings.ToValidUTF8(part, "\ufffd")) {
				return verdict.UnreadableFile.Because("the name of %s is not UTF-8; rename it", textfile.Canonical(part))
			}
		}
		base := "/" + path.Base(name)
		if words.Any(output, base+": not found", base+": No such file", base+"': No such file", base+"’: No such file", base+": cannot execute", base+": /") {
			if cause := run.CRLFScript(tree, name); cause != nil {
				return cause
			}
		}
		saved := func() []byte { data, _ := tree.Read(name, work.MaxFileBytes); return data }
		if flaw := toolchain.RefusedEncoding(name, output, saved); flaw != "" {
			return verdict.UnreadableFile.Because("%s is saved %s, which the tool cannot read; save it as plain UTF-8", name, flaw)
		}
	}
	return nil
}
