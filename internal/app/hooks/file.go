package hooks

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
)

const maxSettingsSize = 16 << 20

// settingsFile is a client's settings as they were read, and their backups.
// Those are under ~/.nuhuh, as settings can hold keys and a project gets committed.
type settingsFile struct {
	path   string
	text   []byte
	exists bool
}

// installRecord is install.json among a file's backups: what Install has to take back besides the entry.
type installRecord struct {
	Version       int    `json:"version"`
	Path          string `json:"path"`
	Created       bool   `json:"created"`
	CreatedFolder bool   `json:"createdFolder"`
	CreatedParent bool   `json:"createdParent,omitempty"`
}

func readSettings(path string) (settingsFile, error) {
	file := settingsFile{path: path}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return file, nil
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = errors.New("it is a link to a file that is gone")
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is not a regular file")
	case info.Size() > maxSettingsSize:
		err = fmt.Errorf("it is over the limit of %d MiB", maxSettingsSize>>20)
	default:
		file.text, err = os.ReadFile(path)
	}
	if err != nil {
		return file, file.refusal(err)
	}
	file.exists = true
	return file, nil
}

func (f settingsFile) refusal(cause error) error {
	return fmt.Errorf("%s cannot be read as settings (%w) and was left untouched; correct it and try again", f.path, cause)
}

// write changes the file in place, which keeps its links, owner and mode.
func (f settingsFile) write(text []byte) error {
	err := os.MkdirAll(filepath.Dir(f.path), 0o755)
	if err == nil {
		err = overwrite(f.path, text)
	}
	if err != nil {
		if f.exists {
			_ = overwrite(f.path, f.text) // The backup remains if this fails too.
		}
		return fmt.Errorf("cannot change the settings (%w); make the file writable and try again", err)
	}
	return nil
}

// overwrite truncates last, so that a full disk cannot leave the file empty.
func overwrite(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(text); err == nil {
		err = file.Truncate(int64(len(text)))
	}
	return errors.Join(err, file.Close())
}

// backup returns the path of one of the file's backups, whichever way its project was reached.
func (f settingsFile) backup(name string) string {
	folder := filepath.Dir(f.path)
	project := hostpath.Resolved(filepath.Dir(folder))
	path, _ := statefile.Path("backups", statefile.Name(project, filepath.Base(folder), filepath.Base(f.path)), name) // The lock has shown that there is a home.
	return path
}

func (f settingsFile) save(name string, data []byte) (string, error) {
	if err := statefile.Write(f.backup(name), data, 0o600); err != nil {
		return "", fmt.Errorf("cannot back up %s (%w), so it was left untouched; make room in ~/.nuhuh", f.path, err)
	}
	return f.backup(name), nil
}

// backUp saves the file as the original, unless it holds a gate whose original is already kept.
func (f settingsFile) backUp(t target) (string, error) {
	gates, _ := t.find(f.text, isGate)
	if record, _ := f.recorded(); record.Version != 0 && len(gates) > 0 {
		return f.save("latest", f.text)
	}
	_, err := os.Lstat(filepath.Dir(f.path))
	record, _ := json.Marshal(installRecord{
		Version: 1, Path: f.path, Created: !f.exists, CreatedFolder: err != nil, CreatedParent: !hostpath.Exists(filepath.Dir(filepath.Dir(f.path))),
	})
	original, err := f.save("original", f.text)
	if err == nil {
		_, err = f.save("install.json", record)
	}
	return original, err
}

// recorded gives zero and an empty object for a hook that Install did not put there.
func (f settingsFile) recorded() (record installRecord, original []byte) {
	data, _ := os.ReadFile(f.backup("install.json"))
	original, err := os.ReadFile(f.backup("original"))
	if err != nil || json.Unmarshal(textfile.Decode(data), &record) != nil || record.Version != 1 {
		return installRecord{}, []byte("{}\n")
	}
	return record, original
}

// forget ends an install. The backups stay until the next one.
func (f settingsFile) forget(record installRecord) {
	os.Remove(f.backup("install.json"))
	if record.CreatedFolder {
		os.Remove(filepath.Dir(f.path)) // Only if it is empty.
	}
	if record.CreatedParent {
		os.Remove(filepath.Dir(filepath.Dir(f.path)))
	}
}

func anyInstallRecorded() bool {
	backups, _ := statefile.Path("backups")
	records, _ := fs.Glob(os.DirFS(backups), "*/install.json")
	return len(records) > 0
}
