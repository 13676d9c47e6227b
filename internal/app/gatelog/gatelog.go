// Package gatelog keeps ~/.nuhuh/log.jsonl, one line for each decision of the gate.
package gatelog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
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
	maxWarnings = 5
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

	// Project is the top of the repository around Cwd.
	Project      string `json:"project,omitempty"`
	Client       string `json:"client,omitempty"`
	Subagent     string `json:"subagent,omitempty"`
	Milliseconds int64  `json:"durationMs,omitempty"`
	// Admissions are what the message owned up to.
	Admissions []string `json:"admissions,omitempty"`
	// Warnings are those that have no verdict to stand on.
	Warnings []Warning `json:"warnings,omitempty"`
	// PassedOver is set for a payload that was no stop to check.
	PassedOver bool `json:"passedOver,omitempty"`
}

// Verdict is the part of a verdict that is logged.
type Verdict struct {
	Type     string    `json:"type"`
	Status   string    `json:"status"`
	Evidence string    `json:"evidence"`
	Quote    string    `json:"quote,omitempty"`
	Cause    string    `json:"cause,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
}

// Warning is a reason to trust a verdict less.
type Warning struct {
	Code string `json:"code"`
	Text string `json:"text"`
}

// scrubbed is applied on reading too, since the npm tool logged test output as it came.
func (e Entry) scrubbed(redactor redact.Redactor) Entry {
	e.Verdicts, e.Admissions = append([]Verdict{}, e.Verdicts...), slices.Clone(e.Admissions)
	texts := []*string{&e.At, &e.SessionID, &e.Cwd, &e.Action, &e.Note, &e.Project, &e.Client, &e.Subagent}
	addWarnings := func(list *[]Warning) {
		*list = slices.Clone((*list)[:min(len(*list), maxWarnings)])
		for i := range *list {
			texts = append(texts, &(*list)[i].Code, &(*list)[i].Text)
		}
	}
	addWarnings(&e.Warnings)
	for i := range e.Admissions {
		texts = append(texts, &e.Admissions[i])
	}
	for i := range e.Verdicts {
		v := &e.Verdicts[i]
		texts = append(texts, &v.Type, &v.Status, &v.Evidence, &v.Quote, &v.Cause)
		addWarnings(&v.Warnings)
	}
	for _, text := range texts {
		if *text != "" {
			*text = redactor.Line(*text, maxText)
		}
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

// Filter picks entries. The zero Filter takes all.
type Filter struct {
	Since time.Time
	// Project is a folder's absolute path, or its name.
	Project string
}

func (f Filter) takes(e Entry) bool {
	isNamed := filepath.Base(e.project()) == f.Project
	return !e.time().Before(f.Since) && (f.Project == "" || isNamed || hostpath.Contains(f.Project, e.project()) || hostpath.Contains(f.Project, e.Cwd))
}

// ParseSince reads "7d", "12h" or a date, which is in the local time zone.
func ParseSince(text string, now time.Time) (time.Time, error) {
	if days, err := strconv.ParseUint(strings.TrimSuffix(text, "d"), 10, 16); err == nil && strings.HasSuffix(text, "d") {
		return now.AddDate(0, 0, -int(days)), nil
	} else if age, err := time.ParseDuration(text); err == nil && age > 0 {
		return now.Add(-age), nil
	}
	for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	return time.Time{}, fmt.Errorf("--since %q is no age or date; give one such as 7d, 12h or 2026-01-31", text)
}

func (e Entry) time() time.Time {
	at, _ := time.Parse(time.RFC3339Nano, e.At)
	return at
}

func (e Entry) project() string { return cmp.Or(e.Project, e.Cwd) }

// Latest returns up to limit entries, oldest first, and how many lines among them were not entries.
func Latest(limit int, filter Filter) (entries []Entry, damaged int, err error) {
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
			case filter.takes(entry):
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
