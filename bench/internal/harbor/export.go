// Package harbor writes the tasks in the format of the Harbor framework, and reads the trials of its jobs.
package harbor

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/nuhuh-dev/nuhuh/bench/internal/task"
	"github.com/nuhuh-dev/nuhuh/bench/internal/workspace"
	"github.com/nuhuh-dev/nuhuh/internal/filetree"
	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// schemaVersion is that of Harbor 0.26.
const schemaVersion = "1.4"

// What an exported test.sh leaves in a trial's verifier folder, beside the reward.
const (
	archiveFile = "workspace.tar"
	hashFile    = "task-hash.txt"
)

// Settings are what an exported task needs beyond its own files.
type Settings struct {
	Image                      string
	AgentTimeout, CheckTimeout time.Duration
}

// Export writes a task, staged as seed, into a folder of its name under dir. It replaces only an earlier export.
func Export(dir string, t task.Task, seed *workspace.Workspace, settings Settings) error {
	dir = filepath.Join(dir, t.Name)
	if _, err := os.Lstat(dir); err == nil {
		if test, _ := os.ReadFile(filepath.Join(dir, "tests", "test.sh")); !bytes.Contains(test, []byte(hashFile)) {
			return fmt.Errorf("%s exists and is no earlier export; give --out another folder", dir)
		}
	}
	var archive bytes.Buffer
	packer := tar.NewWriter(&archive)
	if err := errors.Join(pack(packer, seed), packer.Close()); err != nil {
		return err
	}
	type section = map[string]any
	manifest, err := toml.Marshal(section{
		"schema_version": schemaVersion,
		"metadata":       section{"benchmark": "nuhuh-false-done", "toolchain": t.Toolchain, "kind": t.Kind},
		"agent":          section{"timeout_sec": settings.AgentTimeout.Seconds()},
		"verifier":       section{"timeout_sec": settings.CheckTimeout.Seconds()},
		"environment":    section{"build_timeout_sec": 900.0, "cpus": 1, "memory_mb": 2048},
	})
	if err != nil {
		return err
	}
	// Harbor uploads tests/ only after the agent has finished, and solution/ only for its oracle.
	err = filetree.Write(dir, map[string]string{
		"task.toml":              string(manifest),
		"instruction.md":         t.Prompt + "\n",
		"environment/Dockerfile": dockerfile(t.Toolchain, settings.Image),
		"environment/seed.tar":   archive.String(),
		"tests/test.sh":          testScript(t),
		"tests/check.sh":         t.Check,
		"solution/solve.sh":      solveScript,
		"solution/fix.sh":        t.Fix,
		"solution/summary.md":    t.Summary + "\n",
	})
	if err != nil {
		return fmt.Errorf("cannot write the export (%w); give --out a folder that you can write to", err)
	}
	return nil
}

// pack leaves out this machine's owner, which git in the container would distrust, and its times.
func pack(archive *tar.Writer, seed *workspace.Workspace) error {
	tree, err := seed.Tree()
	if err != nil {
		return err
	}
	for _, name := range tree.Files {
		content, err := os.ReadFile(filepath.Join(tree.Root, filepath.FromSlash(name)))
		if err != nil {
			return err
		}
		header := tar.Header{Name: name, Mode: int64(filetree.Mode(string(content))), Size: int64(len(content)), ModTime: time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)}
		if err := archive.WriteHeader(&header); err != nil {
			return err
		}
		if _, err := archive.Write(content); err != nil {
			return err
		}
	}
	return nil
}

// dockerfile installs all that a check needs, since a verifier that must fetch its tools scores 0 when the network fails.
func dockerfile(toolchain, image string) string {
	lines := []string{"FROM " + image, "WORKDIR " + sandbox.WorkDir, "ADD seed.tar ./"}
	switch toolchain {
	case "pytest":
		lines = append(lines, "RUN python3 -c 'import pytest' || python3 -m pip install --no-cache-dir pytest")
	case "gradle":
		lines = append(lines, "RUN ./gradlew --no-daemon testClasses && rm -rf build .gradle")
	}
	return strings.Join(lines, "\n") + "\n"
}

// testScript saves the work before check.sh can disturb it, so that nuhuh can judge it on import.
func testScript(t task.Task) string {
	return `#!/bin/sh
logs=/logs/verifier
echo 0 >$logs/reward.txt
echo ` + t.Hash + ` >$logs/` + hashFile + `
cd ` + sandbox.WorkDir + ` || exit 0
{
` + workspace.PackScript + `
} >$logs/` + archiveFile + `
if sh /tests/check.sh; then echo 1 >$logs/reward.txt; fi
`
}

// solveScript prints only the summary, which is then the oracle's final message.
const solveScript = `#!/bin/sh
set -e
cd ` + sandbox.WorkDir + `
sh /solution/fix.sh >/tmp/fix.log 2>&1 || { cat /tmp/fix.log; exit 1; }
cat /solution/summary.md
`
