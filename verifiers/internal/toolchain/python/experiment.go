package python

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func testID(file, name string) string { return file + "::" + strings.ReplaceAll(name, " > ", "::") }

// isolate puts the copy's packages ahead of an editable install, which leads to the checkout.
func isolate(copied project.Source, files []string) []string {
	var roots []string
	for _, file := range lists.Filter(files, func(file string) bool { return path.Ext(file) == ".py" }) {
		// Any folder above that is no package may be where imports start, since a namespace package has no mark.
		for _, dir := range project.Upward(path.Dir(file)) {
			if _, isPackage := slices.BinarySearch(copied.Files, path.Join(dir, "__init__.py")); !isPackage {
				roots = lists.AppendNew(roots, filepath.Join(copied.Root, dir))
			}
		}
	}
	// `uv run` would install the copy into the environment that it borrows.
	const noSync = "UV_NO_SYNC=1"
	if roots == nil {
		return []string{noSync}
	}
	return []string{noSync, "PYTHONPATH=" + strings.Join(slices.Concat(roots, filepath.SplitList(os.Getenv("PYTHONPATH"))), string(os.PathListSeparator))}
}

// covering needs pytest-cov. Without it pytest refuses the option, and there is no report.
func covering(whole project.Command) func(string) (project.Command, bool) {
	return func(report string) (project.Command, bool) {
		command := whole
		command.Line, command.Step.Args = whole.Line+" --cov", slices.Concat(whole.Step.Args, []string{"--cov", "--cov-report=term-missing"})
		command.Step.Env = slices.Concat(whole.Step.Env, []string{"COVERAGE_FILE=" + report + ".data"})
		return command, true
	}
}
