package hooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/nuhuh-dev/nuhuh/internal/settings"
	"github.com/nuhuh-dev/nuhuh/internal/statefile"
)

// Outcome is what Install or Uninstall did to one settings file.
type Outcome struct {
	Path    string
	Changed bool
	// Implied says whether the installed hook has that mode.
	Implied bool
	// Notes are sentences for the user.
	Notes []string
}

func (o *Outcome) note(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// Install makes the place's hook run a private copy of the binary at source or, if it is shared, the one on PATH.
// Settings that cannot be parsed are refused, and then nothing is written.
func Install(ctx context.Context, place Place, mode Mode, source string) (Outcome, error) {
	t, err := place.choose(ctx)
	if err != nil {
		return Outcome{}, err
	}
	binary, unlock, err := lockInstalls(ctx)
	if err != nil {
		return Outcome{}, err
	}
	defer unlock()

	file, err := readSettings(t.path)
	if err != nil {
		return Outcome{}, err
	}
	old, _ := t.find(file.text, t.owns)
	if mode.KeepImplied && len(old) > 0 && isGate(old[0].Command) {
		if _, flags := splitCommand(old[0].Command); !slices.Contains(flags, "--audit") {
			mode.Implied = slices.Contains(flags, "--implied")
		}
	}
	edited, err := t.set(file.text, mode.hooks(t, binary))
	if err != nil {
		return Outcome{}, file.refusal(err)
	}
	outcome := Outcome{Path: file.path, Changed: !bytes.Equal(edited, file.text), Implied: mode.Implied}
	if !t.shared {
		replaced, err := copyBinary(source, binary)
		if err != nil {
			return Outcome{}, fmt.Errorf("cannot copy nuhuh for the hook (%w); make %s writable, or on Windows wait for a running gate to end", err, filepath.Dir(binary))
		} else if replaced {
			outcome.note("Replaced %s, which all your hooks run, with this version.", binary)
		}
	}
	if outcome.Changed {
		backup, err := file.backUp(t)
		if err != nil {
			return Outcome{}, err
		}
		if err := file.write(edited); err != nil {
			return Outcome{}, err
		}
		if file.exists {
			outcome.note("The settings as they were are in %s.", backup)
		}
		if slices.ContainsFunc(old, func(hook settings.Hook) bool { return isNpmGate(hook.Command) }) {
			outcome.note("It takes the place of the npm tool's hook.")
		}
		if t.scope != "" {
			outcome.note("The project's own settings are for committing, so the hook is among yours, and acts in this project alone.")
		}
		if advice := place.Client.Hook.Advice; advice != "" {
			outcome.note("%s", advice)
		}
	}
	// A skill that is committed is the team's to change.
	if place.Global || t.shared || !isTracked(ctx, place.Dir, skillPath(t.folder)) {
		if err := installSkill(t.folder); err != nil {
			outcome.note("The done-prover skill was not installed: %v.", err)
		}
	}
	if !place.Global {
		showToGit(ctx, place, t, &outcome)
	}
	for _, other := range installedFor(place.Client, place.Dir) {
		if other.command != "" && !t.shared && !isShared(other.command) && (other.Path != file.path || !t.owns(other.command)) {
			outcome.note("%s also runs a gate, so each stop is checked twice; remove one with `nuhuh uninit`.", other.Path)
		}
	}
	return outcome, nil
}

// showToGit has git see the files of a shared hook, and not those of a private one.
func showToGit(ctx context.Context, place Place, t target, outcome *Outcome) {
	var err error
	if t.scope == "" {
		err = exclude(ctx, place.Dir, t.path, !t.shared)
	}
	if hasOwnSkill(t.folder) {
		err = cmp.Or(err, exclude(ctx, place.Dir, skillPath(t.folder), !HasShared(place.Client, place.Dir)))
	}
	switch repo, name := inRepository(ctx, place.Dir, t.path); {
	case t.shared && repo != nil && repo.Ignores(ctx, name) && !repo.IsTracked(ctx, name):
		outcome.note("Git ignores it here, so commit it with `git add -f %s`.", name)
	case t.shared && outcome.Changed:
		outcome.note("Commit it, with the skill beside it. Each teammate needs only nuhuh on PATH.")
	case !t.shared && err != nil:
		outcome.note("Git still sees it (%v). The entry names a program in your home folder, so keep it out of commits.", err)
	case !t.shared && t.scope == "" && repo != nil && repo.IsTracked(ctx, name):
		outcome.note("Git tracks this file, and the entry names a program in your home folder; run `nuhuh uninit`, then `nuhuh init` with or without --shared.")
	}
}

// Uninstall removes the place's hooks, the npm tool's too, and the skill. A
// file that nothing else has changed gets back the bytes it had before Install.
func Uninstall(ctx context.Context, place Place) ([]Outcome, error) {
	targets, err := place.targets()
	if err != nil {
		return nil, err
	}
	binary, unlock, err := lockInstalls(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()

	var outcomes []Outcome
	for _, t := range targets {
		changed, failure := uninstallFrom(ctx, place, t)
		if err = errors.Join(err, failure); changed {
			outcomes = append(outcomes, Outcome{Path: t.path, Changed: true})
		}
	}
	switch last := len(outcomes) - 1; {
	case last < 0 || place.Shared:
	case !place.Global && HasShared(place.Client, place.Dir):
		outcomes[last].note("The project's shared hook stays; `nuhuh uninit --shared` removes it.")
	case !anyInstallRecorded():
		// A copy of a project has its hook too, and no record.
		outcomes[last].note("%s stays, as a copy of a project may still run it; delete it if none does.", binary)
	}
	return outcomes, err
}

func uninstallFrom(ctx context.Context, place Place, t target) (changed bool, err error) {
	file, err := readSettings(t.path)
	if errors.Is(err, syscall.ENOTDIR) {
		return false, nil // A file has the folder's name, so there are no settings.
	} else if err != nil {
		return false, err
	}
	record, original := file.recorded()
	restored, err := t.undo(file.text, original)
	if err != nil {
		if !bytes.Contains(file.text, []byte("nuhuh")) {
			return false, nil
		}
		return false, file.refusal(err)
	}
	changed = !bytes.Equal(restored, file.text)
	others, _ := t.find(restored, isAnyGate)
	if !changed && (len(others) > 0 || t.scope != "") {
		return false, nil
	}
	// A file that bears nuhuh's name goes with its hook, whoever installed that.
	isOwn := record.Created || strings.HasPrefix(filepath.Base(t.path), "nuhuh.")
	switch {
	case !changed:
	case isOwn && (len(restored) == 0 || string(restored) == t.client.Hook.Blank):
		err = os.Remove(t.path)
	default:
		if _, err = file.save("latest", file.text); err == nil {
			err = file.write(restored)
		}
	}
	if err != nil {
		return false, err
	}
	if place.Global || !slices.ContainsFunc(installedFor(place.Client, place.Dir), func(h Health) bool { return h.folder == t.folder }) {
		removeSkill(t.folder)
		err = exclude(ctx, place.Dir, skillPath(t.folder), false)
	}
	if len(others) == 0 {
		file.forget(record)
	}
	return changed, cmp.Or(err, exclude(ctx, place.Dir, t.path, false))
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
