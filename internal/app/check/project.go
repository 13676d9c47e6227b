package check

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"reflect"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/app/config"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Project is a request's work, with its settings read and its engine dialled on first use.
type Project struct {
	Work *verifiers.Work

	request    Request
	settings   config.Config
	commandDir string
	warnings   []verifiers.Warning
	// servicesEdited is set where the work's file has other services than the one that counts.
	servicesEdited bool

	dial      sync.Once
	engine    *sandbox.Engine
	engineErr error
}

// Open finds the project and its base. The caller closes it.
func Open(ctx context.Context, request Request) (*Project, error) {
	user, err := config.User()
	if err != nil {
		return nil, err
	}
	start := verifiers.Start{Revision: request.Base, Time: request.Started}
	if request.Session != nil && !request.Session.Started.IsZero() {
		start.Time, start.History = request.Session.Started, request.Session
	}
	work, err := verifiers.OpenWork(ctx, request.Dir, start)
	if err != nil {
		return nil, err
	}
	file, warnings, err := trustedFile(ctx, work, request)
	if err != nil {
		return nil, errors.Join(err, work.Close())
	}
	current, _ := readProjectFile(work.Path()) // trustedFile has dealt with one that is broken
	return &Project{
		Work: work, request: request, warnings: warnings,
		servicesEdited: !reflect.DeepEqual(current.settings.Sandbox.Services, file.settings.Sandbox.Services),
		settings:       request.Settings.Over(file.settings.Over(user)),
		commandDir:     path.Dir(file.name),
	}, nil
}

// Close releases the project and the engine.
func (p *Project) Close() error {
	if p.engine != nil {
		return errors.Join(p.engine.Close(), p.Work.Close())
	}
	return p.Work.Close()
}

// Gate returns the stop hook's modes, as the base and the user have them.
func (p *Project) Gate() config.Gate { return p.settings.Gate }

// Engine connects to the container engine, once.
func (p *Project) Engine(ctx context.Context) (*sandbox.Engine, error) {
	p.dial.Do(func() {
		p.engine, p.engineErr = sandbox.Connect(ctx, sandbox.Options{
			Engine: p.request.Engine, Offline: p.request.Offline, Builder: p.request.Builder, SkipWait: p.request.SkipWait,
			CacheBytes: p.settings.Sandbox.Cache.Bytes, Progress: p.request.Progress,
		})
	})
	return p.engine, p.engineErr
}

// Options returns the request and the settings as the verifiers take them.
func (p *Project) Options() verifiers.Options {
	options := verifiers.Options{
		Timeout:    p.settings.Timeout.Duration,
		Deadline:   p.request.Deadline,
		Implied:    p.request.Implied,
		Commands:   p.settings.Commands.ByCheck(),
		CommandDir: p.commandDir,
		Foreign:    p.request.PullRequest,
		CheckedOut: p.request.PullRequest && !p.request.AuthorsTree,
		Progress:   p.request.Progress,
	}
	maps.DeleteFunc(options.Commands, func(_, line string) bool { return line == "" })
	if p.request.Session != nil {
		options.History = p.request.Session
	}
	if !p.request.Sandbox {
		return options
	}

	settings := p.settings.Sandbox
	images := map[string]string{"": settings.Image}
	maps.Copy(images, settings.Images)
	options.Sandbox = &verifiers.Sandbox{
		Connect:        func(ctx context.Context) (verifiers.Engine, error) { return p.Engine(ctx) },
		Images:         images,
		Include:        settings.Include,
		Variables:      settings.Env,
		Services:       lists.Map(settings.Services, serviceOf),
		ServicesEdited: p.servicesEdited,
		Network:        settings.Network != nil && *settings.Network,
		Limits:         sandbox.Limits{MemoryBytes: settings.Memory.Bytes, Processes: settings.Processes},
		SkipBaseTests:  settings.BaseTests != nil && !*settings.BaseTests,
	}
	return options
}

func serviceOf(s config.Service) verifiers.Service {
	variables, _ := s.Variables() // it was checked when the file was read
	return verifiers.Service{Name: s.Name, Image: s.Image, Env: variables, Command: s.Command, Ports: lists.Map(s.Ports, func(port any) string { return fmt.Sprint(port) })}
}
