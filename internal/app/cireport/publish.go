package cireport

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Files names where the reports go. An empty name skips one.
type Files struct{ Markdown, JUnit string }

// Publish writes the files. On GitHub it also adds to the step summary, and prints annotations to log.
// A report that cannot be written does not hold up the others.
func (r Report) Publish(files Files, log io.Writer) error {
	var problems []error
	keep := func(what string, err error) {
		if err != nil {
			problems = append(problems, fmt.Errorf("cannot write %s (%w); name a file that you can write", what, err))
		}
	}
	if files.Markdown != "" {
		problems = append(problems, r.WriteMarkdown(files.Markdown))
	}
	if files.JUnit != "" {
		text, err := r.JUnit()
		if err == nil {
			err = r.replace(files.JUnit, text)
		}
		keep("the JUnit report", err)
	}
	if name := os.Getenv("GITHUB_STEP_SUMMARY"); name != "" && name != files.Markdown {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
		if err == nil {
			_, err = file.WriteString("\n" + r.Markdown())
			err = errors.Join(err, file.Close())
		}
		keep("GITHUB_STEP_SUMMARY", err)
	}
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		_, err := io.WriteString(log, r.Annotations())
		problems = append(problems, err)
	}
	return errors.Join(problems...)
}

// WriteMarkdown writes the summary to a file.
func (r Report) WriteMarkdown(name string) error {
	if err := r.replace(name, r.Markdown()); err != nil {
		return fmt.Errorf("cannot write the summary (%w); name a file that you can write", err)
	}
	return nil
}

// replace follows no link out of the checkout: the pull request may have put one where the report goes.
func (r Report) replace(name, text string) error {
	inside, found := Within(r.Root, name)
	if !found {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		return os.WriteFile(name, []byte(text), 0o644)
	}
	root, err := os.OpenRoot(r.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.Remove(inside); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return filetree.Copy(root, inside, os.O_EXCL, 0o644, strings.NewReader(text))
}

// Within returns name relative to root, if the way to it leads through root. Links below root are not followed.
func Within(root, name string) (relative string, found bool) {
	name = hostpath.Absolute(name)
	for folder := name; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if inside, err := filepath.Rel(folder, name); err == nil && hostpath.Same(folder, root) {
			relative, found = inside, true
		}
	}
	return relative, found
}
