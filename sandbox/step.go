package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	defaultTimeout = 30 * time.Minute
	tailSize       = 64 << 10
)

func (s Step) timeout() time.Duration {
	if s.Timeout <= 0 {
		return defaultTimeout
	}
	return max(s.Timeout, time.Millisecond)
}

// more returns the step that follows the last so far, if there is one.
func (j Job) more(last Result) ([]Step, error) {
	if j.More != nil {
		if step := j.More(last); step != nil {
			return []Step{*step}, checkSteps([]Step{*step}, j.Env)
		}
	}
	return nil, nil
}

func checkSteps(steps []Step, env []string) error {
	for _, step := range steps {
		if len(step.Args) == 0 || step.Args[0] == "" {
			return errors.New("a step names no program")
		}
		if step.Dir != "" && !filepath.IsLocal(step.Dir) {
			return fmt.Errorf("the folder %s is outside the project", step.Dir)
		}
		if i := slices.IndexFunc(step.Reports, isBadReportName); i >= 0 {
			return fmt.Errorf("the report %q is not a plain path inside the project, with *, ? and ** as its only wildcards", step.Reports[i])
		}
		variables := slices.Concat(env, step.Env)
		if slices.ContainsFunc(variables, func(pair string) bool { return strings.Index(pair, "=") < 1 || pair[0] == '-' }) {
			return fmt.Errorf("a variable for %s is not of the form NAME=value", step.Args[0])
		}
		if strings.ContainsRune(strings.Join(slices.Concat(step.Args, variables, step.Path), step.Dir), 0) {
			return fmt.Errorf("an argument or variable for %s holds a zero byte", step.Args[0])
		}
	}
	return nil
}

// tail keeps the end of what is written to it, and passes all of it on.
type tail struct {
	next io.Writer
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	if len(t.kept) > 2*tailSize {
		t.kept = append(t.kept[:0], t.bytes()...)
	}
	t.kept = append(t.kept, p[max(0, len(p)-tailSize):]...)
	if t.next != nil {
		return t.next.Write(p)
	}
	return len(p), nil
}

func (t *tail) bytes() []byte { return t.kept[max(0, len(t.kept)-tailSize):] }

// diskWasFull judges a failed step by the room left afterwards, which is -1 if unknown. Tools
// free their temporary files as they fail, so a complaint counts while the disk is merely low.
func diskWasFull(freeBytes int64, output []byte) bool {
	if freeBytes < 0 || freeBytes >= 1<<30 {
		return false
	}
	return freeBytes < 1<<20 || mentionsFullDisk(output)
}

func mentionsFullDisk(output []byte) bool {
	output = bytes.ToLower(output)
	return slices.ContainsFunc([]string{"no space left on device", "enospc", "not enough space on the disk"}, func(complaint string) bool {
		return bytes.Contains(output, []byte(complaint))
	})
}
