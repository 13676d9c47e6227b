package verifiers

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/judge"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
)

const (
	// keptFiles is how many files of each kind stay on disk.
	keptFiles = 50
	// redControlLife is how long a red result at the base is believed, since it would hide a regression if it came by chance.
	redControlLife = 24 * time.Hour

	outputFolder  = "output"
	controlFolder = "control"
	runFolder     = "runs"
	slowFolder    = "slow"
)

// controlFile is where a control run is cached, or "".
type controlFile string

// controlCache gives no file where more than the commit and the image decides the result.
func (g *gatherer) controlCache(steps []*plannedStep) controlFile {
	settings, tree, t := g.runner.Settings, g.plan.tree, &steps[len(steps)-1].trial
	if t.Place == nil || settings.Network || len(settings.Include)+len(settings.Variables) > 0 {
		return ""
	}
	folder, err := cacheFolder(controlFolder)
	if err != nil {
		return ""
	}
	lines := lists.Map(steps, func(step *plannedStep) string { return step.Line })
	if settings.Setup != "" {
		lines = append(lines, settings.SetupDir, settings.Setup)
	}
	if t.Services.Key != "" {
		lines = append(lines, t.Services.Key)
		lines = append(lines, lists.Map(t.Started, func(s sandbox.StartedService) string { return s.Digest })...)
	}
	key := fmt.Sprintf("3 %s %s %s %q %v %v %v", tree.Base.Commit, t.Dir, t.Toolchain, lines, *t.Place, settings.Limits, tree.Gaps())
	return controlFile(filepath.Join(folder, fmt.Sprintf("%x.json", sha256.Sum256([]byte(key)))))
}

func (f controlFile) load() (control *judge.Control) {
	if data, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(data, &control) != nil {
		return nil
	}
	if info, err := os.Stat(string(f)); err != nil || control == nil || (!control.Green || len(control.Flaky) > 0) && time.Since(info.ModTime()) > redControlLife {
		return nil
	}
	return control
}

func (f controlFile) store(control *judge.Control) {
	if data, err := json.Marshal(control); err == nil && f != "" && control.Problem == nil {
		_ = os.WriteFile(string(f), data, 0o600) // a torn file does not parse, and the run is repeated
	}
}

// memory is nil unless the caller reuses runs, and there are some to make.
func (p *plan) memory() *run.Memory {
	reuse := p.options.Reuse
	if reuse.Session == "" || len(p.steps) == 0 {
		return nil
	}
	folder, err := cacheFolder(runFolder)
	if err != nil {
		return nil
	}
	return run.NewMemory(folder, reuse.Session, p.options.Sandbox != nil || reuse.OnHost, p.tree, p.options.settings())
}

// saveOutput returns where output is, or "" if there is none or it cannot be stored.
func saveOutput(output string) string {
	folder, err := cacheFolder(outputFolder)
	if err != nil || output == "" {
		return ""
	}
	file, err := os.CreateTemp(folder, time.Now().Format("20060102-150405")+"-*.log")
	if err != nil {
		return ""
	}
	if _, err = file.WriteString(output); errors.Join(err, file.Close()) != nil {
		return ""
	}
	return file.Name()
}

// cacheFolder returns a private folder of the cache, with room made for one more file.
func cacheFolder(name string) (string, error) {
	root, err := sandbox.CacheRoot()
	if err != nil {
		return "", err
	}
	folder := filepath.Join(root, name)
	statefile.Prune(folder, math.MaxInt64, keptFiles)
	return folder, os.MkdirAll(folder, 0o700)
}

// Prune removes the saved outputs, the results of runs, and what killed runs left of theirs.
func Prune() error {
	run.SweepBaseCopies()
	root, err := sandbox.CacheRoot()
	if err != nil {
		return err
	}
	return errors.Join(lists.Map([]string{outputFolder, controlFolder, runFolder, slowFolder}, func(folder string) error { return os.RemoveAll(filepath.Join(root, folder)) })...)
}
