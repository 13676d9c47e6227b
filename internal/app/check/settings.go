package check

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// projectFile is a .nuhuh.toml. Its name is "" if there is none.
type projectFile struct {
	name     string
	content  []byte
	settings config.Config
}

// Locate returns dir as an absolute path with no links in it, and the top of its project.
func Locate(dir string) (absolute, root string, err error) {
	if absolute, err = hostpath.Real(dir); err != nil {
		return "", "", fmt.Errorf("cannot open the project (%w); give -C a folder that exists", err)
	}
	if top, found := gitread.Top(absolute); found {
		return absolute, top, nil
	}
	return absolute, absolute, nil
}

// ReadNearest reads the first such file from dir up to the project's root. The name that it returns is relative to that, or "" for none.
func ReadNearest(dir, file string) (name string, content []byte, err error) {
	dir, root, err := Locate(dir)
	if err != nil {
		return "", nil, err
	}
	disk, err := os.OpenRoot(root)
	if err != nil {
		return "", nil, fmt.Errorf("cannot open the project (%w); give -C a folder that you can read", err)
	}
	defer disk.Close()
	relative, _ := filepath.Rel(root, dir) // Both are absolute.
	for _, name := range config.Candidates(filepath.ToSlash(relative), file) {
		if content, err := disk.ReadFile(name); err == nil {
			return name, content, nil
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", nil, fmt.Errorf("cannot read the configuration (%w); make it an ordinary file inside the project", err)
		}
	}
	return "", nil, nil
}

// readProjectFile reads the nearest file in the working tree.
func readProjectFile(dir string) (file projectFile, err error) {
	if file.name, file.content, err = ReadNearest(dir, config.FileName); file.name != "" {
		file.settings, err = config.Parse(file.name, file.content)
	}
	return file, err
}

// baseFileIn finds the nearest file among those of the base commit. A file that does not parse comes with its error.
func baseFileIn(files map[string][]byte, names []string) (projectFile, error) {
	for _, name := range names {
		if content, found := files[name]; found {
			settings, err := config.Parse(name+" at the base", content)
			return projectFile{name, content, settings}, err
		}
	}
	return projectFile{}, nil
}

// trustedFile returns the project's settings as far as they count, and what the user should know about that.
func trustedFile(ctx context.Context, work *verifiers.Work, request Request) (projectFile, []verifiers.Warning, error) {
	names := config.Candidates(work.Dir(), config.FileName)
	files, readErr := work.ReadBase(ctx, slices.Concat(names, sharedHookFiles(work.Dir()))...)
	base, baseErr := baseFileIn(files, names)
	file, warnings, err := weighFile(work, request, base, cmp.Or(readErr, baseErr))
	return file, append(warnings, removedHooks(work, files)...), err
}

func weighFile(work *verifiers.Work, request Request, base projectFile, baseErr error) (projectFile, []verifiers.Warning, error) {
	current, err := readProjectFile(work.Path())
	same := base.name == current.name && bytes.Equal(textfile.Decode(base.content), textfile.Decode(current.content))
	warn := func(text string) []verifiers.Warning {
		return []verifiers.Warning{{Code: "config-changed", Text: text}}
	}
	switch {
	case request.PullRequest && (err != nil || !same):
		return base, warn("the pull request changes " + config.FileName + "; the base's version was used"), baseErr
	case request.PullRequest:
		return base, nil, baseErr
	case err != nil || same:
		return current, nil, err
	}

	// The work may have mended a broken file, so baseErr only means that the base grants nothing.
	var warnings []verifiers.Warning
	ignore := func(table string, differs bool) {
		if differs {
			warnings = append(warnings, warn("the ["+table+"] table of "+config.FileName+" counts only as the base commit has it; commit it before the work, or put it in ~/.nuhuh/config.toml")...)
		}
	}
	ignore("sandbox", request.Sandbox && !reflect.DeepEqual(current.settings.Sandbox, base.settings.Sandbox))
	ignore("gate", !reflect.DeepEqual(current.settings.Gate, base.settings.Gate))
	current.settings.Sandbox, current.settings.Gate = base.settings.Sandbox, base.settings.Gate
	if current.name != "" && work.Untouched(current.name) {
		return current, warnings, nil
	}
	changed := warn(config.FileName + " changed during the work")
	if keys := changedCommands(base, current, baseErr != nil); len(keys) > 0 {
		changed[0].Text, changed[0].Weakens = changed[0].Text+", in "+strings.Join(keys, " and "), true
	} else if warnings != nil {
		changed = nil
	}
	return current, append(warnings, changed...), nil
}

// changedCommands lists the keys of the commands that were set, changed or removed, or now run in another folder.
func changedCommands(base, current projectFile, baseIsBroken bool) []string {
	var keys []string
	before := base.settings.Commands.ByCheck()
	for check, line := range current.settings.Commands.ByCheck() {
		kept := line == before[check]
		if baseIsBroken { // Then only its text tells what it had.
			kept = kept || bytes.Contains(base.content, []byte(strconv.Quote(line))) || bytes.Contains(base.content, []byte("'"+line+"'"))
		}
		if !kept || line != "" && base.name != current.name {
			keys = append(keys, "commands."+check)
		}
	}
	slices.Sort(keys)
	return keys
}
