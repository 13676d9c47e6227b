// Package hooks installs the gate in the agent clients' settings, takes it out
// again, and reports on what is installed.
package hooks

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/transcript"
)

// clientFacts is all that installing needs to know of one client.
type clientFacts struct {
	event string
	// projectFile takes a project's hook and userFile a global one. Both names are looked at in a project.
	projectFile, userFile string
	timeUnit              time.Duration
	defaultTimeout        time.Duration
	// readsRoot says that the repository's top folder counts wherever in it the client starts.
	readsRoot         bool
	windowsPowerShell bool
	// offSwitch is the setting that turns all hooks off, with the value that does so last.
	offSwitch []string
	// advice is what the user still has to do or know.
	advice string
}

func factsOf(client transcript.Client) clientFacts {
	switch client {
	case transcript.Codex:
		return clientFacts{
			event: "Stop", projectFile: "hooks.json", userFile: "hooks.json",
			timeUnit: time.Second, defaultTimeout: 10 * time.Minute, readsRoot: true, windowsPowerShell: true,
			advice: "Codex runs a new or changed hook only once you approve it: start `codex` here, trust the folder and approve the hook when it asks. Until then `codex exec` skips it without a word.",
		}
	case transcript.Gemini:
		return clientFacts{
			event: "AfterAgent", projectFile: "settings.json", userFile: "settings.json",
			timeUnit: time.Millisecond, defaultTimeout: time.Minute, windowsPowerShell: true,
			offSwitch: []string{"hooksConfig", "enabled", "false"},
			advice:    "Gemini CLI reads a project's hooks only in a trusted folder, and only from the folder that it starts in.",
		}
	default:
		return clientFacts{
			event: "Stop", projectFile: "settings.local.json", userFile: "settings.json",
			timeUnit: time.Second, defaultTimeout: 10 * time.Minute, readsRoot: true,
			offSwitch: []string{"disableAllHooks", "true"},
		}
	}
}

// Place is where a hook applies: one project, or all of the user's.
type Place struct {
	Client transcript.Client
	// Dir is an absolute path in the project.
	Dir    string
	Global bool
}

// InUse returns the clients that have a folder in the user's home or in the
// project around dir, or Claude Code if none has.
func InUse(dir string) []transcript.Client {
	used := slices.DeleteFunc(transcript.Clients(), func(client transcript.Client) bool {
		folders := append(Place{Client: client, Dir: dir}.projectFolders(), client.ConfigDir())
		return !slices.ContainsFunc(folders, func(folder string) bool {
			info, err := os.Stat(folder)
			return err == nil && info.IsDir()
		})
	})
	if len(used) == 0 {
		return []transcript.Client{transcript.Claude}
	}
	return used
}

// projectFolders lists the client's folders in the project, first the one to install in.
func (p Place) projectFolders() []string {
	top, _ := gitread.Top(p.Dir)
	folders := []string{filepath.Join(p.Dir, "."+string(p.Client)), filepath.Join(cmp.Or(top, p.Dir), "."+string(p.Client))}
	if factsOf(p.Client).readsRoot {
		slices.Reverse(folders)
	}
	return slices.Compact(folders)
}

// files lists the settings that may hold the place's hook, first the one to install in.
func (p Place) files() ([]string, error) {
	facts := factsOf(p.Client)
	userFile := ""
	if config := p.Client.ConfigDir(); config != "" {
		userFile, _ = filepath.Abs(filepath.Join(config, facts.userFile))
	}
	if p.Global {
		if userFile == "" {
			return nil, errors.New("there is no home folder to hold a global hook; set HOME")
		}
		return []string{userFile}, nil
	}
	var files []string
	for _, folder := range p.projectFolders() {
		files = append(files, filepath.Join(folder, facts.projectFile), filepath.Join(folder, facts.userFile))
	}
	return slices.Compact(files), nil
}
