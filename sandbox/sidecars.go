package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/supervisor"
)

const loopback = "127.0.0.1"

var errNotStarted = errors.New("it did not start")

// sidecars are a job's services, and the forwarder if they need one. They join the network of the job's
// container, which so outlives them, and they can be replaced between its steps.
type sidecars struct {
	engine   *Engine
	all      []*sidecar
	services int
	hosts    map[string]string

	// host is the job's container, and current has what runs beside it.
	host     string
	lifetime time.Duration
	current  []*instance
	ending   sync.WaitGroup
}

// instance is one start of a sidecar. Its output and err may be read once ended is closed.
type instance struct {
	*sidecar
	ready, ended chan struct{}
	announce     func()
	stop         context.CancelFunc
	output       tail
	err          error
}

// Write takes the line with which the container says that it is ready.
func (i *instance) Write(p []byte) (int, error) {
	i.announce()
	return len(p), nil
}

// assembleAll gets the job's stack and its services, side by side. The stack holds the layers of both.
func (e *Engine) assembleAll(ctx context.Context, job Job, insist bool) (*stack, *sidecars, error) {
	if err := e.check(job); err != nil {
		return nil, nil, err
	}
	e.begin(ctx)
	s := &sidecars{engine: e, all: make([]*sidecar, len(job.Services)), services: len(job.Services)}
	var group errgroup.Group
	for i, service := range job.Services {
		group.Go(func() (err error) {
			s.all[i], err = e.prepareService(ctx, service, job.Limits, insist)
			return err
		})
	}
	own, err := e.assemble(ctx, job, insist)
	own, err = cmp.Or(own, new(stack)), cmp.Or(err, group.Wait())
	for _, side := range s.all {
		if side != nil {
			own.releases = append(own.releases, side.stack.release)
		}
	}
	if err != nil {
		own.release()
		return nil, nil, err
	}
	s.route(job.Services, own)
	return own, s, nil
}

// route gives each name an address, and adds a forwarder for the ports at which no server listens itself.
func (s *sidecars) route(services []Service, own *stack) {
	s.hosts = map[string]string{}
	var routes []string
	last := 0
	forward := func(address string, from, to int) {
		if route := fmt.Sprintf("%s:%d:%d", address, from, to); from != 0 && from != to && !slices.Contains(routes, route) {
			routes, last = append(routes, route), from
		}
	}
	for i, service := range services {
		address := loopback
		for _, port := range service.Ports {
			if port.Actual != 0 {
				address = fmt.Sprintf("127.0.1.%d", i+1)
				forward(address, port.Own, port.Actual)
			}
		}
		for _, port := range service.Ports {
			forward(loopback, port.Published, cmp.Or(port.Actual, port.Own))
		}
		for _, name := range append([]string{service.Name}, service.Aliases...) {
			s.hosts[name] = cmp.Or(s.hosts[name], address)
		}
	}
	if routes != nil {
		// The checks' image, since a server's may have nothing that can forward.
		s.all = append(s.all, &sidecar{
			name: "that forwards ports", stack: own,
			container: backend.Container{Root: backend.LayerName(own.base), Mounts: own.image.Mounts, User: s.engine.user},
			server: supervisor.Server{
				Args: supervisor.Forwarder(routes), Dir: "/", Env: containerEnv(own.image.Env, nil, Step{}), Ports: []int{last},
			},
		})
	}
}

// start starts every sidecar beside the job's container, and does not wait.
func (s *sidecars) start(ctx context.Context) {
	s.current = nil
	for _, side := range s.all {
		ctx, stop := context.WithCancel(ctx)
		i := &instance{sidecar: side, ready: make(chan struct{}), ended: make(chan struct{}), stop: stop}
		i.announce = sync.OnceFunc(func() { close(i.ready) })
		s.current = append(s.current, i)

		server, c := side.server, side.container
		server.Lifetime = s.lifetime
		input, held := io.Pipe()
		c.Args, c.Labels, c.Joins, c.Hosts = server.Serve(), s.engine.labels(s.lifetime, "", ""), s.host, s.hosts
		c.Stdin, c.Stdout, c.Stderr = input, i, &i.output
		s.ending.Go(func() {
			defer close(i.ended)
			defer held.Close()
			i.err = s.engine.runContainer(ctx, side.stack.limits, c)
		})
	}
}

// await returns once all are ready, or one of them will not be.
func (s *sidecars) await(ctx context.Context) error {
	group, waiting := errgroup.WithContext(ctx)
	late := make(chan struct{})
	for _, i := range s.current {
		group.Go(func() error {
			select {
			case <-i.ready:
				return nil
			case <-waiting.Done():
				return waiting.Err()
			case <-i.ended:
				return serviceError(i.name, i.output.bytes(), cmp.Or(i.err, errNotStarted))
			case <-late:
				i.stop()
				<-i.ended
				return serviceError(i.name, i.output.bytes(), fmt.Errorf("it was not ready in %s", serviceStartLimit))
			}
		})
	}
	defer time.AfterFunc(serviceStartLimit, func() { close(late) }).Stop()
	return group.Wait()
}

// lost returns an error if a sidecar has ended by itself.
func (s *sidecars) lost() error {
	for _, i := range s.current {
		select {
		case <-i.ended:
			return serviceError(i.name, i.output.bytes(), errors.New("it stopped while the checks ran, perhaps for want of memory"))
		default:
		}
	}
	return nil
}

// stop begins to remove all that run. ending tells when they are gone.
func (s *sidecars) stop() {
	for _, i := range s.current {
		i.stop()
	}
}

func (s *sidecars) describe() (started []StartedService) {
	for _, side := range s.all[:s.services] {
		started = append(started, StartedService{Name: side.name, Image: side.stack.image.Name, Digest: side.stack.image.Digest})
	}
	return started
}
