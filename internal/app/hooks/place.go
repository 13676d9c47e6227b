// Package hooks installs the gate in the agent clients' settings, takes it out
// again, and reports on what is installed.
package hooks

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

	"github.com/nuhuh-dev/nuhuh/internal/agent"
	"github.com/nuhuh-dev/nuhuh/internal/agent/clients"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

// Place is where a hook applies: one project, for this user or for all who clone it, or all of the user's projects.
type Place struct {
	Client *agent.Client
	// Dir is an absolute path in the project.
	Dir            string
	Global, Shared bool
}

// InUse returns the clients that have a folder in the user's home or in the
// project around dir, or the first of the list if none has.
func InUse(dir string) agent.Clients {
	used := slices.DeleteFunc(clients.All(), func(client *agent.Client) bool {
		folders := lists.Map(Place{Client: client, Dir: dir}.inProject(), func(t target) string { return filepath.Dir(t.path) })
		return !slices.ContainsFunc(append(folders, client.ConfigDir()), hostpath.IsDir)
	})
	if len(used) == 0 {
		return clients.All()[:1]
	}
	return used
}

// inProject lists the project's files that may hold the place's hook, first the one to install in.
func (p Place) inProject() (targets []target) {
	kind := p.Client.Hook
	top, _ := gitread.Top(p.Dir)
	dirs, names := []string{p.Dir, cmp.Or(top, p.Dir)}, []string{kind.ProjectFile, kind.SharedFile}
	if kind.ReadsRoot {
		slices.Reverse(dirs)
	}
	if p.Shared {
		names = names[1:]
	}
	for _, dir := range dirs {
		for _, name := range names {
			folder := filepath.Join(dir, kind.Folder)
			targets = lists.AppendNew(targets, target{client: p.Client, path: filepath.Join(folder, name), folder: folder, shared: p.Shared})
		}
	}
	return targets
}

// inHome is the user's own settings file: for all projects, or for the place's alone.
func (p Place) inHome() (target, error) {
	if p.Client.ConfigDir() == "" {
		return target{}, errors.New("there is no home folder to hold a global hook; set HOME")
	}
	folder := hostpath.Absolute(p.Client.ConfigDir())
	t := target{client: p.Client, path: filepath.Join(folder, p.Client.Hook.UserFile), folder: folder}
	if !p.Global {
		t.folder, t.scope = p.inProject()[0].folder, Scope(p.Dir)
	}
	return t, nil
}

// targets lists all that may hold the place's hook, first the usual one.
func (p Place) targets() ([]target, error) {
	home, err := p.inHome()
	switch {
	case p.Global:
		return []target{home}, err
	case p.Shared || err != nil:
		return p.inProject(), nil
	}
	return append(p.inProject(), home), nil
}

// choose returns the one to install in. A private hook stays out of a file that is committed, or is about to be.
func (p Place) choose(ctx context.Context) (target, error) {
	targets, err := p.targets()
	if err != nil || p.Global || p.Shared {
		return targets[0], err
	}
	usual := targets[0]
	file, _ := readSettings(usual.path)
	private, _ := usual.find(file.text, usual.owns)
	if len(private) == 0 && (bytes.Contains(file.text, []byte(sharedMark)) || isTracked(ctx, p.Dir, usual.path)) {
		return p.inHome()
	}
	return usual, nil
}
