//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

const (
	session     = "0b6f4c1e-52a7-4d39-8e10-6c2d9a7f3b44"
	withNoClaim = "The total is worked out in `src/basket.js`. Shall I add a discount there, or in the checkout?"
)

// hook times a stop whose message makes no claim, against the least that a hook written for Node.js could take.
func hook(b *bench) {
	p := projecttest.Stage(b, "node")
	// A hook runs the copy that `nuhuh init` makes, not the file that the linker wrote.
	binary, err := os.ReadFile(b.nuhuh)
	b.must(err)
	installed := filepath.Join(b.TempDir(), "nuhuh")
	b.must(os.WriteFile(installed, binary, 0o700))
	sizes := []int{1, 700}
	subjects := []subject{{dir: p.Dir, args: []string{"node", "-e", "0"}}}
	for _, megabytes := range sizes {
		payload, err := json.Marshal(map[string]any{
			"hook_event_name": "Stop", "session_id": session, "cwd": p.Dir, "stop_hook_active": false,
			"transcript_path": b.transcript(p.Dir, megabytes), "last_assistant_message": withNoClaim,
		})
		b.must(err)
		subjects = append(subjects, subject{
			dir: p.Dir, args: []string{installed, "gate"}, input: string(payload),
			accept: func(output string) bool { return output == "" },
		})
	}
	// Runs this short need more of them.
	m := b.medians(usualWarmUps, b.rounds*10, subjects...)
	for i, megabytes := range sizes {
		b.report.hook(megabytes, m[0].elapsed, m[i+1].elapsed, b.peak(subjects[i+1]))
	}
}

// transcript writes a Claude Code session of reads, whose results vary from a line to 100 KB.
func (b *bench) transcript(dir string, megabytes int) string {
	name := filepath.Join(b.TempDir(), session+".jsonl")
	file, err := os.Create(name)
	b.must(err)
	size, records := 0, 0
	record := func(role string, content any) {
		written, err := file.Write(b.record(dir, records, role, content))
		b.must(err)
		size, records = size+written, records+1
	}
	record("user", "Where is the total worked out?")
	for size < megabytes*1_000_000 {
		id := fmt.Sprint("toolu_", records)
		record("assistant", []any{map[string]any{"type": "tool_use", "id": id, "name": "Read", "input": map[string]any{"file_path": fileName(records)}}})
		record("user", []any{map[string]any{"type": "tool_result", "tool_use_id": id, "content": strings.Repeat(fileContent(records), 1+records%97)}})
	}
	record("assistant", []any{map[string]any{"type": "text", "text": withNoClaim}})
	b.must(file.Sync())
	b.must(file.Close())
	return name
}

// record returns the line that follows so many records of a session.
func (b *bench) record(dir string, records int, role string, content any) []byte {
	line, err := json.Marshal(map[string]any{
		"type": role, "message": map[string]any{"role": role, "content": content}, "cwd": dir, "sessionId": session,
		"uuid": fmt.Sprint("record-", records+1), "parentUuid": fmt.Sprint("record-", records), "isSidechain": false, "timestamp": "2026-01-05T09:00:00.000Z",
	})
	b.must(err)
	return append(line, '\n')
}
