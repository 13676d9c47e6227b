// Package gatelog keeps ~/.nuhuh/log.jsonl, one line for each decision of the gate.
package gatelog

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const (
	currentFile, olderFile = "log.jsonl", "log.1.jsonl"
	// maxSize is where the log becomes the older file, in place of the one before.
	maxSize = 2 << 20
	// maxVerdicts keeps a line far below maxSize.
	maxVerdicts = 100
	maxText     = 1000
)

// The actions of the gate.
const (
	Allow = "allow"
	Block = "block"
)

// Entry is one decision. Its JSON is that of the npm tool, and may only be added to.
type Entry struct {
	At        string    `json:"at"`
	SessionID string    `json:"sessionId"`
	Cwd       string    `json:"cwd"`
	Action    string    `json:"action"`
	Bounces   int       `json:"bounces"`
	Verdicts  []Verdict `json:"verdicts"`
	// Note is why the action is not what the verdicts alone would suggest.
	Note string `json:"note,omitempty"`
}

// Verdict is the part of a verdict that is logged.
type Verdict struct {
	Type     string `json:"type"`
	Status   string `json:"status"`
	Evidence string `json:"evidence"`
}

// scrubbed is applied on reading too, since the npm tool logged test output as it came.
func (e Entry) scrubbed(redactor redact.Redactor) Entry {
	e.Verdicts = append([]Verdict{}, e.Verdicts...)
	texts := []*string{&e.At, &e.SessionID, &e.Cwd, &e.Action, &e.Note}
	for i := range e.Verdicts {
		texts = append(texts, &e.Verdicts[i].Type, &e.Verdicts[i].Status, &e.Verdicts[i].Evidence)
	}
	for _, text := range texts {
		*text = redactor.Line(*text, maxText)
	}
	return e
}

// Append stamps an entry with the time and adds it to the log.
func Append(ctx context.Context, entry Entry) error {
	path, err := statefile.Path(currentFile)
	if err != nil {
		return err
	}
	entry.At = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	if len(entry.Verdicts) > maxVerdicts {
		entry.Note += fmt.Sprintf(" (%d verdicts are left out, verified ones first)", len(entry.Verdicts)-maxVerdicts)
		// The statuses sort as they matter: failed, unverifiable, verified.
		entry.Verdicts = slices.SortedStableFunc(slices.Values(entry.Verdicts), func(a, b Verdict) int { return strings.Compare(a.Status, b.Status) })[:maxVerdicts]
	}
	line, err := json.Marshal(entry.scrubbed(redact.New()))
	if err != nil {
		return err
	}
	unlock, err := statefile.Lock(ctx, filepath.Join(filepath.Dir(path), "log.lock"))
	if err != nil {
		return err
	}
	defer unlock()
	if err := makeRoom(path); err != nil {
		return err
	}
	return appendLine(path, line)
}

// makeRoom also closes a log that the npm tool left readable to all.
func makeRoom(path string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil // Opening it will create it, or say what is wrong.
	}
	if info.Mode().Perm()&0o077 != 0 {
		if err := os.Chmod(path, 0o600); err != nil {
			return err
		}
	}
	// A line of UTF-8 would be lost in a log that an editor saved as UTF-16.
	if info.Size() < maxSize && !isUTF16(path) {
		return nil
	}
	return os.Rename(path, filepath.Join(filepath.Dir(path), olderFile))
}

func isUTF16(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 4)
	n, _ := file.Read(start)
	return textfile.UTF16(start[:n]) != nil
}

func appendLine(path string, line []byte) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := file.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			line = slices.Insert(line, 0, '\n')
		}
	}
	_, err = file.Write(append(line, '\n'))
	return errors.Join(err, file.Close())
}

// Latest returns up to limit entries, oldest first, and how many lines among them were not entries.
func Latest(limit int) (entries []Entry, damaged int, err error) {
	redactor := redact.New()
	entries = []Entry{}
	for _, name := range []string{currentFile, olderFile} {
		if len(entries) >= limit {
			break
		}
		text, err := readEnd(name)
		if err != nil {
			return nil, 0, fmt.Errorf("cannot read the log (%w); make it a readable file or remove it", err)
		}
		for _, line := range slices.Backward(bytes.Split(text, []byte("\n"))) {
			var entry Entry
			switch line = bytes.TrimSpace(line); {
			case len(line) == 0, len(entries) >= limit:
			case json.Unmarshal(line, &entry) != nil, entry.Action == "":
				damaged++
			default:
				entries = append(entries, entry.scrubbed(redactor))
			}
		}
	}
	slices.Reverse(entries)
	return entries, damaged, nil
}

// readEnd bounds what is read of the npm tool's log, which had no limit.
func readEnd(name string) ([]byte, error) {
	path, err := statefile.Path(name)
	if err != nil {
		return nil, err
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	start := max(0, info.Size()-4*maxSize)
	text, err := io.ReadAll(io.NewSectionReader(file, start, 4*maxSize))
	if start > 0 {
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
	return textfile.Decode(text), err
}

// String is the entry for a reader: a line for the decision, and one for each claim that was not verified.
func (e Entry) String() string {
	var text strings.Builder
	at := e.At
	if parsed, err := time.Parse(time.RFC3339Nano, at); err == nil {
		at = parsed.Local().Format(time.DateTime)
	}
	fmt.Fprintf(&text, "%s  %-5s  %s  %s\n", at, e.Action, e.tally(), e.Cwd)
	for _, verdict := range e.Verdicts {
		if verdict.Status != "verified" {
			fmt.Fprintf(&text, "    %s %s: %s\n", verdict.Type, verdict.Status, verdict.Evidence)
		}
	}
	if e.Note != "" {
		fmt.Fprintf(&text, "    %s\n", e.Note)
	}
	return text.String()
}

func (e Entry) tally() string {
	counts := map[string]int{}
	for _, verdict := range e.Verdicts {
		counts[verdict.Status]++
	}
	counts["unverifiable"] = len(e.Verdicts) - counts["verified"] - counts["failed"]
	var parts []string
	for _, status := range []string{"verified", "failed", "unverifiable"} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	if len(parts) == 0 {
		parts = []string{"nothing checked"}
	}
	if e.Bounces > 0 {
		parts = append(parts, fmt.Sprint("bounces: ", e.Bounces))
	}
	return strings.Join(parts, ", ")
}
