package run

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
)

// maxRecordBytes keeps a run with a flood of output from filling the cache.
const maxRecordBytes = 4 << 20

// Memory has the runs that a session's earlier checks made on this very tree. A nil Memory has none, and keeps none.
type Memory struct {
	folder, tree string
	// recalls is false where runs are only kept.
	recalls bool

	mutex sync.Mutex
	made  map[string][]Outcome
}

// NewMemory takes note of the tree, so it comes before any run. It returns nil where a change could go unseen.
func NewMemory(folder, session string, recalls bool, tree *work.Snapshot, settings Settings) *Memory {
	names := slices.Concat(tree.Files, tree.Included(settings.Include))
	stamps := filetree.Stamps(tree.Root, names)
	// Another nuhuh may read the same output in another way.
	program, _ := os.Executable()
	info, err := os.Stat(program)
	if stamps == nil || err != nil || settings.Network {
		return nil
	}
	sum := sha256.New()
	fmt.Fprintf(sum, "%q %q %q %q %d %d\n", session, tree.Root, tree.Base.Commit, tree.Base.Head, info.Size(), info.ModTime().UnixNano())
	var line []byte
	for i, s := range stamps {
		line = append(append(line[:0], names[i]...), 0)
		for _, number := range [...]int64{int64(s.Inode), s.Size, s.Modified, s.Changed, int64(s.Mode)} {
			line = binary.AppendVarint(line, number)
		}
		sum.Write(line)
	}
	return &Memory{folder: folder, tree: string(sum.Sum(nil)), recalls: recalls, made: map[string][]Outcome{}}
}

// locator is an engine that can tell which image a job would get.
type locator interface {
	Locate(ctx context.Context, spec images.Spec) (sandbox.Place, error)
}

// file returns where a recipe's run is kept, or "". The job has its set-up steps only, as the others name temporary files.
func (m *Memory) file(ctx context.Context, recipe Recipe, runner sandbox.Runner, job sandbox.Job, sandboxed bool) string {
	if m == nil || recipe.On == "" {
		return ""
	}
	parts := []any{recipe.On, recipe.Project.Toolchain(), recipe.Project.Dir(), recipe.Services().Key, job.Env, job.Limits}
	if sandboxed {
		engine, tells := runner.(locator)
		if !tells {
			return ""
		}
		place, err := engine.Locate(ctx, job.Image)
		if err != nil {
			return ""
		}
		parts = append(parts, place, lists.Map(job.Layers, func(layer sandbox.Layer) string { return layer.Key }))
	}
	for _, step := range job.Steps {
		parts = append(parts, step.Args, step.Dir)
	}
	for _, step := range recipe.Steps {
		parts = append(parts, step.Check, step.Line, step.Step.Dir)
	}
	return filepath.Join(m.folder, statefile.Name(m.tree, fmt.Sprintf("%#v", parts)))
}

// recall returns the kept outcomes, given those of the same steps before they run.
func (m *Memory) recall(file string, outcomes []Outcome) ([]Outcome, bool) {
	if file == "" || !m.recalls {
		return nil, false
	}
	var kept []Outcome
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &kept) != nil || len(kept) != len(outcomes) {
		return nil, false
	}
	for i := range kept {
		kept[i].Step, kept[i].Image = outcomes[i].Step, outcomes[i].Image
		for j := range kept[i].Retries {
			kept[i].Retries[j].Step = outcomes[i].Step
		}
	}
	return kept, true
}

// note holds outcomes until Keep, unless one says less about the project than about the machine.
func (m *Memory) note(file string, outcomes []Outcome) {
	isDoubtful := func(o Outcome) bool {
		return !o.Ran || o.Ending != sandbox.Exited || o.Problem != nil || o.Obstacle != nil || o.Unprepared != nil || o.Borrowed != ""
	}
	if file != "" && !slices.ContainsFunc(outcomes, isDoubtful) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		m.made[file] = lists.Map(outcomes, func(o Outcome) Outcome {
			o.MadeAt = time.Now().Add(-o.Duration)
			return o
		})
	}
}

// Keep stores this check's runs, with what they printed passed through redact.
func (m *Memory) Keep(redact func(string) string) {
	if m == nil {
		return
	}
	for file, outcomes := range m.made {
		if slices.ContainsFunc(outcomes, func(o Outcome) bool { return len(o.Output) > maxRecordBytes }) {
			continue
		}
		if data, err := json.Marshal(lists.Map(outcomes, func(o Outcome) Outcome { return o.redacted(redact) })); err == nil {
			_ = statefile.Write(file, data, 0o600) // at worst, the run is made again
		}
	}
}

func (o Outcome) redacted(redact func(string) string) Outcome {
	o.Output, o.Tail, o.Reports, o.Summary.Line = redact(o.Output), []byte(redact(wholeLines(o.Tail))), nil, redact(o.Summary.Line)
	redactTest := func(test testoutput.Test) testoutput.Test {
		test.Name, test.ID, test.Detail = redact(test.Name), redact(test.ID), redact(test.Detail)
		return test
	}
	o.Summary.Tests = lists.Map(o.Summary.Tests, redactTest)
	o.Retries = lists.Map(o.Retries, func(retry Retry) Retry {
		if retry.Outcome = retry.redacted(redact); retry.Alone != nil {
			retry.Alone = lists.Map(retry.Alone, redactTest)
		}
		return retry
	})
	return o
}
