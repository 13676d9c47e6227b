package verifiers

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/run"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/service"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/work"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// Service is a server for the tests, which is new for each run.
type Service struct {
	// Name is its host name. It defaults to the image's.
	Name, Image string
	Env         map[string]string
	// Ports are written "5432" or "5433:5432".
	Ports []string
	// Command replaces the image's.
	Command []string
}

// maxServiceFileBytes allows for a dump among a database's first-start scripts.
const maxServiceFileBytes = 64 << 20

// declarations is where services may be declared: in the base, which counts, and in the work.
type declarations struct {
	base, work         service.Files
	baseJobs, workJobs []workflow.Job
}

func declarationsOf(ctx context.Context, tree *work.Snapshot) declarations {
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(tree.Files, tree.Changed))))
	now := func(name string) []byte {
		// A link, or any file outside git, may be the user's own .env.
		if tree.Entry(name).Mode == gitread.LinkMode || tree.Repo == nil && path.Base(name) == ".env" {
			return nil
		}
		content, _ := tree.Read(name, maxServiceFileBytes)
		return content
	}
	var read sync.Map
	d := declarations{work: service.Files{Names: names, Read: now}, base: service.Files{Names: names, Read: func(name string) []byte {
		if !tree.Touched(name) {
			return now(name)
		}
		content, _ := read.LoadOrStore(name, sync.OnceValue(func() []byte {
			base, _ := tree.ReadBase(ctx, name) // a file that the base lacks declares nothing
			return base[name]
		}))
		return content.(func() []byte)()
	}}}
	d.baseJobs = toolchain.ReadWorkflows(names, d.base.Text).Jobs
	if d.workJobs = d.baseJobs; slices.ContainsFunc(tree.Changed, workflow.IsFile) {
		d.workJobs = toolchain.ReadWorkflows(names, d.work.Text).Jobs
	}
	return d
}

// declared is what one version of the repository says of a step's services.
type declared struct {
	job      toolchain.TestJob
	services []service.Declared
	source   string
	optional bool
	broken   error
}

func (p *plan) declaredIn(files service.Files, jobs []workflow.Job, project toolchain.Project, step run.Step) declared {
	d := declared{job: toolchain.TestJobOf(project, step.Command, jobs), source: ".nuhuh.toml"}
	d.services = lists.Map(p.options.Sandbox.Services, func(s Service) service.Declared {
		return service.Declared{Name: s.Name, Image: s.Image, Env: s.Env, Ports: s.Ports, Command: s.Command}
	})
	if d.services == nil {
		d.services, d.source, d.optional = service.FromJob(d.job.Job, d.job.Env), d.job.File, d.job.DoesWithout
	}
	if d.services == nil {
		d.services, d.source, d.broken = service.FromCompose(files, d.job.ComposeFiles, toolchain.Upward(project.Dir()))
		d.optional = true
	}
	return d
}

// differsFrom reports whether another version has other services or migration steps, and other scripts for a first start.
func (d declared) differsFrom(other declared) (differs, inScripts bool) {
	isSame := func(a, b workflow.Command) bool { return a.Dir == b.Dir && slices.Equal(a.Args, b.Args) }
	return !reflect.DeepEqual(d.services, other.services) || !slices.EqualFunc(d.job.Migrations, other.job.Migrations, isSame),
		slices.ContainsFunc(d.services, func(a service.Declared) bool {
			return slices.ContainsFunc(other.services, func(b service.Declared) bool {
				return a.Name == b.Name && !maps.EqualFunc(a.Scripts, b.Scripts, slices.Equal)
			})
		})
}

// passed returns the NAME=value pairs that tests may get, less those that the user passes in.
func (p *plan) passed(variables map[string]string) (env []string) {
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		if toolchain.IsForServices(name) && !slices.Contains(p.options.Sandbox.Variables, name) {
			env = append(env, name+"="+variables[name])
		}
	}
	return env
}

// withServices gives a step that runs tests its services, if it may have any.
func (p *plan) withServices(project toolchain.Project, step run.Step, r toolchain.Request) run.Step {
	if step.Check != toolchain.Test || r.NoServices || p.isExposed() {
		return step
	}
	from := p.declarations()
	base := p.declaredIn(from.base, from.baseJobs, project, step)
	if base.broken != nil {
		step.Omit("", "%s, so no service was taken from it", base.broken)
	}
	list := lists.Filter(service.Build(base.services), func(s sandbox.Service) bool { return !slices.Contains(r.LostServices, s.Name) })
	if list == nil {
		return step
	}
	now := p.declaredIn(from.work, from.workJobs, project, step)
	s := run.Services{List: list, Source: base.source, Optional: base.optional}
	s.Edited, s.ScriptsEdited = base.differsFrom(now)
	s.Edited = s.Edited || p.options.Sandbox.ServicesEdited

	// Variables belong to the code that reads them, but for those that lead to the base's servers.
	folders, files, ofJob := toolchain.Upward(project.Dir()), from.work, now.job.Env
	if project.Sources().Root != p.source.Root {
		files = from.base
	}
	if p.options.Foreign {
		ofJob = base.job.Env
	}
	variables := service.Variables(ofJob, files, folders)
	if s.Edited {
		maps.Copy(variables, service.Addresses(service.Variables(base.job.Env, from.base, folders)))
	}
	s.Env = p.passed(variables)

	setup := p.options.Commands["setup"]
	if setup == "" {
		s.LeftOut = base.job.LeftOut
	}
	for _, command := range base.job.Migrations {
		if migration := toolchain.Migration(project, command); !toolchain.IsMigration(setup) {
			// Only what is its own, since the rest may have changed with the work.
			own := maps.Clone(command.Env)
			maps.DeleteFunc(own, func(name, value string) bool { return base.job.Env[name] == value })
			migration.Step.Env = slices.Concat(migration.Step.Env, p.passed(own))
			s.Migrations = append(s.Migrations, migration)
		}
	}
	s.Key = fmt.Sprint(base.services, r.LostServices, s.Env, base.job.Migrations)

	step.Omits = slices.DeleteFunc(slices.Clone(step.Omits), func(o toolchain.Omission) bool {
		return o.Job != nil && o.Job.File == base.job.File && o.Job.Name == base.job.Name
	})
	if step.Services = s; len(s.Env) > 0 || s.Optional {
		step.FromCI = cmp.Or(step.FromCI, s.Source)
	}
	return step
}

// doWithoutServices lets a run without optional services answer where it cannot be made with them, as far as it shows that none is missed.
func (g *gatherer) doWithoutServices(ctx context.Context) {
	for _, step := range g.plan.steps {
		next, request := step.trial.Outcome, step.request
		why, left := cmp.Or(next.Problem, next.Obstacle), "the services"
		if !step.Services.Optional || next.LostService == "" && next.Obstacle == nil {
			continue
		}
		for next.LostService != "" && !slices.Contains(request.LostServices, next.LostService) {
			request.LostServices = append(request.LostServices, next.LostService)
			next, left = g.runOtherwise(ctx, step, request), strings.Join(request.LostServices, " and ")
		}
		// Their variables may call for a driver that the project's tests otherwise do without.
		if request.LostServices == nil {
			request.NoServices = true
			next = g.runOtherwise(ctx, step, request)
		}
		if next.Ran && next.Obstacle == nil && next.BlockedConnections == 0 && (!next.Green() || next.Summary.Skipped == 0) {
			next.Unprepared = cmp.Or(next.Unprepared, why)
			next.Omit("", "it ran without %s of %s, with which it could not run here (see `nuhuh doctor`)", left, step.Services.Source)
			step.Step, step.request, step.trial.Outcome = next.Step, request, next
		}
	}
}

func showServices(started []sandbox.StartedService, redactor Redactor) []sandbox.StartedService {
	return lists.Map(started, func(s sandbox.StartedService) sandbox.StartedService {
		return sandbox.StartedService{Name: redactor.Line(s.Name, maxQuoteLength), Image: redactor.Line(s.Image, maxQuoteLength), Digest: s.Digest}
	})
}
