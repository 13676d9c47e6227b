package node

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// selectIn narrows a script's line to tests, if one call in it is a runner that can be told their titles.
// The line is then run as it stands, since a manager would put arguments after its last command and after node's files.
func (p nodeProject) selectIn(line string, tests []testoutput.Test, sandboxed bool) (project.Command, bool) {
	ids, ok := project.IDs(tests)
	filters := []string{"-t", "--testNamePattern", "-g", "--grep", "-f", "--fgrep", "--test-name-pattern"}
	runners := 0
	narrowed := p.WithArgs(line, func(call project.Call) (first, last []string) {
		switch {
		case call.Tool == "jest", call.Tool == "vitest":
			last = append([]string{"--testNamePattern=" + anyOf(ids)}, p.filesOf(tests)...)
		case call.Tool == "mocha":
			last = []string{"--grep=" + anyOf(ids)}
		case call.Tool == "node" && slices.Contains(call.Args, "--test"):
			if first = []string{"--test-name-pattern=" + anyOf(p.nodeTitles(tests))}; project.Operands(call.Args[1:]) == nil {
				last = p.filesOf(tests)
			}
		default:
			return nil, nil
		}
		// A second filter would add to the script's own, or replace it.
		ok = ok && !slices.ContainsFunc(call.Args, func(arg string) bool { return arg == "--" || slices.Contains(filters, strings.Split(arg, "=")[0]) })
		runners++
		return first, last
	})
	// No quoting keeps cmd.exe from reading a title.
	if !ok || runners != 1 || project.OnWindows(sandboxed) {
		return project.Command{}, false
	}
	return p.withLocalPrograms(project.Test, narrowed, sandboxed), true
}

func anyOf(titles []string) string {
	// Early versions of Vitest start a name with a space.
	return "^ ?(" + strings.Join(lists.Map(titles, regexp.QuoteMeta), "|") + ")$"
}

// nodeTitles returns what node's runner must match. Before version 22 it sees only a test's own title,
// and it starts a subtest only if the outermost test matches, which runs all that is in it.
func (p nodeProject) nodeTitles(tests []testoutput.Test) (titles []string) {
	for _, test := range tests {
		parts := strings.Split(test.Name, " > ")
		titles = lists.AppendNew(titles, test.ID, parts[len(parts)-1])
		if !words.Any(p.Text(p.fileOf(test)), "describe(", "suite(") {
			titles = lists.AppendNew(titles, parts[0])
		}
	}
	return titles
}

// filesOf returns none unless all the tests' files are known, and no runner would take one for a pattern or an option.
func (p nodeProject) filesOf(tests []testoutput.Test) (files []string) {
	for _, test := range tests {
		file := project.Relative(p.Dir(), p.fileOf(test))
		if project.ShellLine(file) != file || file[0] == '-' {
			return nil
		}
		files = lists.AppendNew(files, file)
	}
	return files
}

// fileOf returns the one file that a runner's path for a test can mean, or "".
func (p nodeProject) fileOf(test testoutput.Test) string {
	// Node's own runner prints absolute paths, which may be a container's or those of a copy of the tree.
	for rest := test.File; path.IsAbs(test.File) && rest != ""; {
		if _, rest, _ = strings.Cut(rest, "/"); p.Lists(rest) && project.Within(rest, p.Dir()) {
			return rest
		}
	}
	found := lists.Filter(p.Under(p.Dir()), func(file string) bool { return strings.HasSuffix("/"+file, "/"+test.File) })
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
