package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"syscall"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/settings"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
)

// Outcome is what Install or Uninstall did to one settings file.
type Outcome struct {
	Path    string
	Changed bool
	// Notes are sentences for the user.
	Notes []string
}

// Install makes the place's hook run a private copy of the binary at source.
// Settings that cannot be parsed are refused, and then nothing is written.
func Install(ctx context.Context, place Place, mode Mode, source string) (Outcome, error) {
	files, err := place.files()
	if err != nil {
		return Outcome{}, err
	}
	binary, unlock, err := lockInstalls(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()

	file, err := readSettings(files[0])
	if err != nil {
		return Outcome{}, err
	}
	edited, err := settings.Set(file.text, mode.hook(place.Client, binary), isAnyGate)
	if err != nil {
		return Outcome{}, file.refusal(err)
	}
	outcome := Outcome{Path: file.path, Changed: !bytes.Equal(edited, file.text)}
	note := func(format string, args ...any) { outcome.Notes = append(outcome.Notes, fmt.Sprintf(format, args...)) }

	replaced, err := copyBinary(source, binary)
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot copy nuhuh for the hook (%w); make %s writable, or on Windows wait for a running gate to end", err, filepath.Dir(binary))
	} else if replaced {
		note("Replaced %s, which all your hooks run, with this version.", binary)
	}
	if outcome.Changed {
		backup, err := file.backUp()
		if err != nil {
			return Outcome{}, err
		}
		if err := file.write(edited); err != nil {
			return Outcome{}, err
		}
		if file.exists {
			note("The settings as they were are in %s.", backup)
		}
		if old, _ := settings.Find(file.text, isNpmGate); len(old) > 0 {
			note("It takes the place of the npm tool's hook.")
		}
		if _, inGit := gitread.Top(place.Dir); inGit && !place.Global {
			note("The entry names a program in your home folder, so keep it out of commits.")
		}
		if advice := place.Client.Hook.Advice; advice != "" {
			note("%s", advice)
		}
	}
	if err := installSkill(filepath.Dir(file.path)); err != nil {
		note("The done-prover skill was not installed: %v.", err)
	}
	for _, other := range installedFor(place.Client, place.Dir) {
		if other.Path != file.path && other.command != "" {
			note("%s also runs a gate, so each stop is checked twice; remove one with `nuhuh uninit`.", other.Path)
		}
	}
	return outcome, nil
}

// Uninstall removes the place's hooks, the npm tool's too, and the skill. A
// file that nothing else has changed gets back the bytes it had before Install.
func Uninstall(ctx context.Context, place Place) ([]Outcome, error) {
	files, err := place.files()
	if err != nil {
		return nil, err
	}
	binary, unlock, err := lockInstalls(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	var (
		outcomes []Outcome
		failures []error
	)
	for _, path := range files {
		changed, err := uninstallFrom(path, place.Client.Hook.Event)
		if changed {
			outcomes = append(outcomes, Outcome{Path: path, Changed: true})
		}
		failures = append(failures, err)
	}
	if len(outcomes) > 0 && !anyInstallRecorded() {
		// A copy of a project has its hook too, and no record.
		outcomes[len(outcomes)-1].Notes = []string{binary + " stays, as a copy of a project may still run it; delete it if none does."}
	}
	return outcomes, errors.Join(failures...)
}

func uninstallFrom(path, event string) (changed bool, err error) {
	file, err := readSettings(path)
	if errors.Is(err, syscall.ENOTDIR) {
		return false, nil // A file has the folder's name, so there are no settings.
	} else if err != nil {
		return false, err
	}
	record, original := file.recorded()
	restored, err := settings.Undo(file.text, original, event, isAnyGate)
	if err != nil {
		if !bytes.Contains(file.text, []byte("nuhuh")) {
			return false, nil
		}
		return false, file.refusal(err)
	}
	changed = !bytes.Equal(restored, file.text)
	switch {
	case !changed:
	case len(restored) == 0 && record.Created:
		err = os.Remove(path)
	default:
		if _, err = file.save("latest", file.text); err == nil {
			err = file.write(restored)
		}
	}
	if err != nil {
		return false, err
	}
	removeSkill(filepath.Dir(path))
	file.forget(record)
	return changed, nil
}

// lockInstalls keeps two edits from interleaving, and returns the private copy's path.
func lockInstalls(ctx context.Context) (binary string, unlock func(), err error) {
	home, err := statefile.Path()
	if err != nil {
		return "", nil, err
	}
	if unlock, err = statefile.Lock(ctx, filepath.Join(home, "install.lock")); err != nil {
		return "", nil, fmt.Errorf("cannot keep backups (%w); make %s a folder that you can write to", err, home)
	}
	statefile.RemoveDrafts(filepath.Join(home, "bin"))
	binary = filepath.Join(home, "bin", "nuhuh")
	if runtime.GOOS == "windows" {
		binary += ".exe"
	}
	return binary, unlock, nil
}

// copyBinary reports whether another version was there.
func copyBinary(source, target string) (replaced bool, err error) {
	program, err := os.ReadFile(source)
	if err != nil {
		return false, err
	}
	old, err := os.ReadFile(target)
	if err == nil && bytes.Equal(old, program) {
		return false, os.Chmod(target, 0o700)
	}
	return err == nil, statefile.Write(target, program, 0o700)
}
