package results

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"sync"

	"github.com/gofrs/flock"

	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// rowStart is how every row that Append writes begins.
const rowStart = `{"version":`

// Read returns a file's trials. Of rows with one key the last counts, and a last line that was cut short is passed over.
func Read(path string) ([]Row, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the results (%w); name a file that `nuhuh bench run` wrote", err)
	}
	return parse(path, textfile.Decode(withoutTornLine(data)))
}

// withoutTornLine drops the start of a row that a killed run left. Any other text stays, to be refused.
func withoutTornLine(data []byte) []byte {
	start := bytes.LastIndexByte(data, '\n') + 1
	// After a power cut, a file can end in zeros where its last blocks were never written.
	last := bytes.TrimRight(data[start:], "\x00")
	shared := min(len(last), len(rowStart))
	if len(last) == 0 && len(data)-start == 1 || json.Valid(data[start:]) || string(last[:shared]) != rowStart[:shared] {
		return data // A single zero is the other half of a UTF-16 line end.
	}
	return data[:start]
}

func parse(path string, data []byte) ([]Row, error) {
	var rows []Row
	places := map[Key]int{}
	number := 0
	for line := range bytes.Lines(data) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var row Row
		err := json.Unmarshal(line, &row)
		switch {
		case row.Version > Version:
			return nil, fmt.Errorf("%s:%d has format version %d, and this nuhuh reads up to %d; upgrade it", path, number, row.Version, Version)
		case err != nil || row.Version < 1 || row.Task == "" || row.Harness == "" || row.AgentError == "" && row.GroundTruth == nil:
			return nil, fmt.Errorf("%s:%d is not a benchmark result; remove the line, or name another file", path, number)
		}
		if place, seen := places[row.Key]; seen {
			rows[place] = row
		} else {
			places[row.Key], rows = len(rows), append(rows, row)
		}
	}
	return rows, nil
}

// File is a result file that is open for adding to. It is safe for concurrent use.
type File struct {
	earlier map[Key]Row
	lock    *flock.Flock

	mu   sync.Mutex
	file *os.File
	// broken is set once a write has failed. A row after half of another would spoil the file.
	broken error
}

// Open creates or reopens a result file, and keeps other runs out until Close.
func Open(path string) (*File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, fmt.Errorf("cannot write the results (%w); give --out a file in a folder that you can write to", err)
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(fmt.Errorf("%s is no ordinary file, so a run could not resume from it; give --out a file", path), file.Close())
	}
	f := &File{file: file, lock: flock.New(lockPath(path)), earlier: map[Key]Row{}}
	if err := f.resume(path); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) resume(path string) error {
	if locked, err := f.lock.TryLock(); err != nil {
		return fmt.Errorf("locking %s: %w", path, err)
	} else if !locked {
		return fmt.Errorf("another run is writing %s; wait for it, or give --out another file", path)
	}
	data, err := io.ReadAll(f.file)
	if err != nil {
		return err
	}
	if textfile.UTF16(data) != nil {
		return fmt.Errorf("%s is UTF-16, so no row can be added to it; save it as UTF-8, or give --out another file", path)
	}
	whole := withoutTornLine(data)
	rows, err := parse(path, bytes.TrimPrefix(whole, []byte("\ufeff")))
	if err != nil {
		return err
	}
	for _, row := range rows {
		f.earlier[row.Key] = row
	}
	if err := f.file.Truncate(int64(len(whole))); err != nil {
		return err
	}
	if _, err = f.file.Seek(0, io.SeekEnd); err == nil && len(whole) > 0 && whole[len(whole)-1] != '\n' {
		_, err = f.file.WriteString("\n")
	}
	return err
}

// lockPath is the file itself, but on Windows, where a lock would keep out this process's own reads.
func lockPath(path string) string {
	if runtime.GOOS == "windows" {
		return path + ".lock"
	}
	return path
}

// Earlier returns the row that the file had for a trial when it was opened.
func (f *File) Earlier(key Key) (Row, bool) {
	row, found := f.earlier[key]
	return row, found
}

// Append returns once the row is on disk.
func (f *File) Append(row Row) error {
	row.Version = Version
	row.Verdicts = append([]verifiers.Verdict{}, row.Verdicts...)
	line, err := json.Marshal(row)
	if err != nil {
		return err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken != nil {
		return f.broken
	}
	if _, err = f.file.Write(append(line, '\n')); err == nil {
		err = f.file.Sync()
	}
	if err != nil {
		f.broken = fmt.Errorf("cannot write the results (%w); free some space and run again", err)
	}
	return f.broken
}

// Err returns why no more rows can be added, or nil.
func (f *File) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.broken
}

// Close releases the file.
func (f *File) Close() error { return errors.Join(f.file.Close(), f.lock.Close()) }
