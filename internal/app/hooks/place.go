// Package hooks installs the gate in the agent clients' settings, takes it out
// again, and reports on what is installed.
package hooks

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

// Place is where a hook applies: one project, or all of the user's.
type Place struct {
	Client *agent.Client
	// Dir is an absolute path in the project.
	Dir    string
	Global bool
}

// InUse returns the clients that have a folder in the user's home or in the
// project around dir, or the first of the list if none has.
func InUse(dir string) agent.Clients {
	used := slices.DeleteFunc(clients.All(), func(client *agent.Client) bool {
		folders := append(Place{Client: client, Dir: dir}.projectFolders(), client.ConfigDir())
		return !slices.ContainsFunc(folders, hostpath.IsDir)
	})
	if len(used) == 0 {
		return clients.All()[:1]
	}
	return used
}

// projectFolders lists the client's folders in the project, first the one to install in.
func (p Place) projectFolders() []string {
	top, _ := gitread.Top(p.Dir)
	folders := []string{filepath.Join(p.Dir, p.Client.Hook.Folder), filepath.Join(cmp.Or(top, p.Dir), p.Client.Hook.Folder)}
	if p.Client.Hook.ReadsRoot {
		slices.Reverse(folders)
	}
	return slices.Compact(folders)
}

// files lists the settings that may hold the place's hook, first the one to install in.
func (p Place) files() ([]string, error) {
	userFile := ""
	if config := p.Client.ConfigDir(); config != "" {
		userFile, _ = filepath.Abs(filepath.Join(config, p.Client.Hook.UserFile))
	}
	if p.Global {
		if userFile == "" {
			return nil, errors.New("there is no home folder to hold a global hook; set HOME")
		}
		return []string{userFile}, nil
	}
	var files []string
	for _, folder := range p.projectFolders() {
		files = append(files, filepath.Join(folder, p.Client.Hook.ProjectFile), filepath.Join(folder, p.Client.Hook.UserFile))
	}
	return slices.Compact(files), nil
}
