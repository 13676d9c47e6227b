package python

import (
	"context"
	"encoding/json"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

// quotedPath is an absolute path in an editable install's finder, after the name of its module if it has one.
var quotedPath = words.Pattern(`(?:'([\w.]+)'(?:: \[?|, ))?['"]((?:/|[A-Za-z]:\\)[^'"\n]+)['"]`)

// imports asks the step's Python for its path, since only it knows which environments and .pth files count.
func imports(ctx context.Context, c *project.Checkout, dir string, step sandbox.Step) (found []project.Import) {
	if !slices.ContainsFunc(c.Under(dir), func(file string) bool { return path.Ext(file) == ".py" }) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	python := step.Args[0]
	if !strings.HasPrefix(filepath.Base(python), "python") {
		python = hostPython(pythonProject{c.Site(kindName, dir), dir}.environmentPath(ctx))
	}
	cmd := exec.CommandContext(ctx, python, "-B", "-c", "import os, sys; sys.stdout.buffer.write(os.fsencode('\\n' + '\\n'.join(sys.path)))")
	cmd.Dir, cmd.Env, cmd.WaitDelay = c.Absolute(dir), slices.Concat(os.Environ(), step.Env), time.Second
	out, _ := cmd.Output() // a Python that does not start imports nothing
	for folder := range strings.SplitSeq(string(out), "\n") {
		if filepath.IsAbs(folder) {
			found = append(append(found, project.Import{Code: folder, Start: folder}), installedIn(folder)...)
		}
	}
	return found
}

// installedIn returns the source that the packages of a folder on the path reach by other means than that path.
func installedIn(folder string) (found []project.Import) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case name[0] == '_' && strings.Contains(name, "editable") && path.Ext(name) == ".py":
			for _, match := range quotedPath().FindAllStringSubmatch(project.HostText(folder, name), -1) {
				each := project.Import{Code: filepath.Clean(match[2])}
				if !filepath.IsAbs(each.Code) {
					continue
				} else if _, err := os.Stat(each.Code + ".py"); err == nil {
					each.Code += ".py"
				}
				// The finder of setuptools comes after the path. Others may come before it.
				start, isNamedSo := strings.CutSuffix(strings.TrimSuffix(each.Code, ".py"), filepath.FromSlash("/"+strings.ReplaceAll(match[1], ".", "/")))
				if isNamedSo && strings.HasPrefix(name, "__editable__") {
					each.Start = start
				}
				found = append(found, each)
			}
		case path.Ext(name) == ".dist-info":
			// A plain install from a folder is a copy of it. Only from src/ does that win over the working folder.
			var origin struct {
				URL    string
				Folder *struct{ Editable bool } `json:"dir_info"`
			}
			_ = json.Unmarshal([]byte(project.HostText(folder, name, "direct_url.json")), &origin) // most have none
			if link, err := url.Parse(origin.URL); err == nil && origin.Folder != nil && !origin.Folder.Editable {
				found = append(found, project.Import{Code: filepath.Join(link.Path, "src")})
			}
		}
	}
	return found
}
