// Package supervisor runs a job's steps inside one container. A shell script is
// process 1: it unpacks the tree from standard input, runs the steps under
// their own deadlines, and reports on them between marks in standard output.
// A job thus needs no call to the engine between its start and its end.
package supervisor

import (
	"archive/tar"
	"bufio"
	"crypto/rand"
	_ "embed" // the scripts
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/treetar"
)

// Folders that the scripts know too.
const (
	WorkDir    = "/sandbox/work"
	PrivateDir = "/tmp/private"
	HomeDir    = "/tmp/home"
	planFile   = "/tmp/.nuhuh-plan"
)

// frameBytes is large because the container starts a process for each frame.
const frameBytes = 1 << 20

var (
	//go:embed boot.sh
	bootScript string
	//go:embed steps.sh
	stepsScript string
)

// Args is the container's command. It is the same for every plan, so that the engine records no secret.
func Args() []string { return []string{"/bin/sh", "-c", bootScript, "nuhuh"} }

// Plan is what one container does.
type Plan struct {
	// Stale are paths under WorkDir to remove before the tree is unpacked.
	Stale   []string
	Tree    treetar.Tree
	Private map[string][]byte
	Steps   []Step
	// More, if set, is asked for another step each time that all so far have ended, until it gives nil.
	More func() *Step
	// Layer stops at the first step that fails. If none does, it clears away all of WorkDir but Keep, unless it KeepsTree.
	Layer, KeepsTree bool
	Keep             []string
	// MaxFileBytes is the size above which one of a step's Files is announced but not sent.
	MaxFileBytes int64
}

// Step is one command.
type Step struct {
	Args []string
	// Dir is relative to WorkDir.
	Dir string
	// Env is the whole environment.
	Env     []string
	Timeout time.Duration
	Output  io.Writer
	// Files are globs under WorkDir. File is called for each file that the step wrote and that may match
	// one, and returns where its content goes, or nil. A layer's steps send none.
	Files []string
	File  func(name string, size int64) io.Writer
}

// Run is the two ends of one container's conversation: WriteInput feeds it, and Write takes its standard output.
type Run struct {
	plan Plan
	mark []byte
	// Advanced, if set, is called when step next is about to start, and with len(Steps) after the last.
	Advanced func(next int)
	// Started says that the whole tree arrived, and Finished that the plan was carried out to its end.
	Started, Finished bool
	// Outcomes has one for each step that has ended.
	Outcomes []Outcome

	// further carries the commands of More's steps to WriteInput.
	further  chan string
	endInput func()

	pending  []byte
	inReport bool
	// sink is where the output between two reports goes, or nil.
	sink   io.Writer
	totals counters
}

// New prepares a run of plan.
func New(plan Plan) *Run {
	// Text never ends in the first byte, so output is not held back on the chance that a mark follows.
	r := &Run{plan: plan, mark: []byte("\x1e" + rand.Text()), further: make(chan string, 1)}
	r.endInput = sync.OnceFunc(func() { close(r.further) })
	if plan.More == nil {
		r.endInput()
	}
	return r
}

// Close lets WriteInput return, once the container has ended.
func (r *Run) Close() { r.endInput() }

// frames puts each write after a line with its size, as the boot script reads them.
type frames struct{ io.Writer }

func (f frames) Write(p []byte) (int, error) {
	if _, err := fmt.Fprintln(f.Writer, len(p)); err != nil {
		return 0, err
	}
	return f.Writer.Write(p)
}

// WriteInput writes the container's standard input.
func (r *Run) WriteInput(w io.Writer) error {
	var removals []byte
	for batch := range slices.Chunk(lists.Map(r.plan.Stale, inWorkDir), 200) {
		removals = fmt.Appendf(removals, "rm -rf %s\n", quote(batch...))
	}
	_, err := fmt.Fprintf(w, "%d\n%s", len(removals), removals)
	if err == nil {
		err = r.writeArchive(frames{w})
	}
	if err == nil {
		_, err = fmt.Fprintln(w, 0)
	}
	for err == nil {
		command, more := <-r.further
		if !more {
			break
		}
		_, err = io.WriteString(frames{w}, command)
	}
	return err
}

func (r *Run) writeArchive(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, frameBytes)
	archive := tar.NewWriter(buffered)
	if err := archive.WriteHeader(&tar.Header{Typeflag: tar.TypeDir, Name: HomeDir[1:], Mode: 0o700}); err != nil {
		return err
	}
	if err := treetar.Write(archive, PrivateDir[1:], treetar.Tree{Added: r.plan.Private}); err != nil {
		return err
	}
	if err := treetar.Write(archive, WorkDir[1:], r.plan.Tree); err != nil {
		return err
	}
	// The plan comes last, so that nothing runs on half a tree.
	if err := treetar.Write(archive, path.Dir(planFile)[1:], treetar.Tree{Added: map[string][]byte{path.Base(planFile): r.script()}}); err != nil {
		return err
	}
	if err := archive.Close(); err != nil {
		return err
	}
	return buffered.Flush()
}

func (r *Run) script() []byte {
	// The braces make the shell read all of it first. It may hold secrets, and is gone before a step starts.
	script := fmt.Appendf(nil, "%s\n{\nrm %s\nmark=%s\nreport started\n", stepsScript, planFile, quote(string(r.mark)))
	for _, step := range r.plan.Steps {
		script = append(script, r.command(step)+"\n"...)
	}
	if r.plan.Layer {
		for _, command := range append(r.clearing(), "seal") {
			script = append(script, command+" || exit\n"...)
		}
	}
	if r.plan.More != nil {
		script = append(script, `while report ready && further=$(frame); do eval "$further"; done`+"\n"...)
	}
	return append(script, "report finished\n}\n"...)
}

func (r *Run) command(step Step) string {
	seconds := strings.TrimSuffix(fmt.Sprintf("%.3f", step.Timeout.Seconds()), ".000")
	args := step.Args
	if strings.Contains(args[0], "=") {
		// env would take the program for a variable.
		args = append([]string{"/bin/sh", "-c", `exec "$@"`, "env"}, args...)
	}
	line := fmt.Sprintf("step %s %s", seconds, quote(slices.Concat([]string{path.Join(WorkDir, step.Dir)}, step.Env, args)...))
	switch {
	case r.plan.Layer:
		return line + " || exit"
	case len(step.Files) > 0:
		return fmt.Sprintf("note_files %s\n%s\nsend_files %d %[1]s", quote(findTests(step.Files)...), line, r.plan.MaxFileBytes)
	}
	return line
}

// findTests returns arguments for find that match all that the globs do, and some more: its * spans folders.
func findTests(globs []string) []string {
	var tests []string
	for _, glob := range globs {
		// In the C locale find's ? is one byte, not one letter.
		tests = append(tests, "-o", "-path", WorkDir+"/"+strings.NewReplacer("**/", "*", "?", "*").Replace(glob))
	}
	return tests[1:]
}

// clearing returns the commands that leave only the kept paths in WorkDir.
func (r *Run) clearing() []string {
	if r.plan.KeepsTree {
		return nil
	}
	kept := map[string]bool{}
	for _, name := range r.plan.Keep {
		kept[inWorkDir(name)] = true
	}
	insideKept := func(name string) bool {
		for name != "/" {
			if name = path.Dir(name); kept[name] {
				return true
			}
		}
		return false
	}
	children := map[string][]string{}
	if !kept[WorkDir] {
		children[WorkDir] = nil
	}
	for name := range kept {
		if insideKept(name) {
			continue
		}
		for ; strings.HasPrefix(name, WorkDir+"/"); name = path.Dir(name) {
			children[path.Dir(name)] = append(children[path.Dir(name)], path.Base(name))
		}
	}
	var commands []string
	for _, folder := range slices.Sorted(maps.Keys(children)) {
		commands = append(commands, "keep_only "+quote(append([]string{folder}, children[folder]...)...))
	}
	// A project file inside a kept folder would outlive its deletion from the project.
	copies := lists.Filter(lists.Map(r.plan.Tree.Files, inWorkDir), insideKept)
	for batch := range slices.Chunk(copies, 200) {
		commands = append(commands, "discard "+quote(batch...))
	}
	return commands
}

func inWorkDir(name string) string { return path.Join(WorkDir, name) }

func quote(words ...string) string {
	return strings.Join(lists.Map(words, func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }), " ")
}
