package sandbox

import (
	"cmp"
	"context"
	"time"
)

// served hands a job's steps to its container one by one, each once the services are ready for it.
type served struct {
	job      Job
	sidecars *sidecars
	// queue has the steps to come, and last is the one that ran.
	queue []turn
	last  turn
	// results are the job's own. renewed is when the latest renewal of the services began, until a step has been charged for it.
	results []Result
	renewed time.Time
}

// turn is a step, and what is done around it.
type turn struct {
	Step
	// isOwn is set for one whose result the job gets, and isRepeat for a Fills step that runs again.
	isOwn, isRepeat bool
	awaits          bool
}

// idle does nothing. As a step, it takes the count of the connections that the services' start had refused.
func idle(awaits bool) turn {
	return turn{Step: Step{Args: []string{"/bin/sh", "-c", ":"}, Timeout: time.Minute}, awaits: awaits}
}

// runServed runs a job that has services.
func (e *Engine) runServed(ctx context.Context, s *stack, sides *sidecars, job Job) (Report, error) {
	r := &served{job: job, sidecars: sides, queue: []turn{idle(true)}}
	// The first step only tells that the tree has been unpacked.
	t := task{tree: job.Tree, steps: []Step{idle(false).Step}, env: job.Env, hosts: sides.hosts}
	for _, step := range job.Steps {
		r.queue = append(r.queue, turn{Step: step, isOwn: true})
		t.further += 2 * step.timeout()
	}
	t.started = func(name string, lifetime time.Duration) {
		sides.host, sides.lifetime = name, lifetime
		sides.start(ctx)
	}
	var stopped error
	t.more = func(last Result) ([]Step, error) {
		var step *Step
		if step, stopped = r.next(ctx, last); step == nil {
			sides.stop()
			return nil, nil
		}
		return []Step{*step}, nil
	}
	_, err := e.execute(ctx, s, t)
	sides.stop()
	sides.ending.Wait()
	if err = cmp.Or(ctx.Err(), stopped, err); err != nil {
		return Report{}, err
	}
	started := sides.describe()
	for i := range started {
		started[i].Tail = sides.current[i].output.bytes()
	}
	return Report{Results: r.results, Place: new(e.place(s.image)), Services: started}, nil
}

// next takes the result of the last turn, and returns the step to run now, or nil.
func (r *served) next(ctx context.Context, last Result) (*Step, error) {
	if last.ExitCode != 0 {
		if err := r.sidecars.lost(); err != nil {
			return nil, err
		} else if r.last.isRepeat {
			return nil, nil
		}
	}
	if r.last.isOwn {
		if !r.renewed.IsZero() {
			last.Duration, r.renewed = time.Since(r.renewed), time.Time{}
		}
		r.results = append(r.results, last)
	}
	if len(r.queue) == 0 && len(r.results) > 0 {
		more, err := r.job.more(last)
		if err != nil || more == nil {
			return nil, err
		}
		if more[0].Renews {
			r.renew(ctx)
		}
		r.queue = append(r.queue, turn{Step: more[0], isOwn: true})
	}
	if len(r.queue) == 0 {
		return nil, nil
	}
	if r.last, r.queue = r.queue[0], r.queue[1:]; r.last.awaits {
		if err := r.sidecars.await(ctx); err != nil {
			return nil, err
		}
	}
	return &r.last.Step, nil
}

// renew replaces the services, and queues the steps that filled them.
func (r *served) renew(ctx context.Context) {
	r.renewed = time.Now()
	r.sidecars.stop()
	r.sidecars.ending.Wait()
	r.sidecars.start(ctx)
	r.queue = append(r.queue, idle(true))
	for i, step := range r.job.Steps {
		if step.Output, step.Reports = nil, nil; step.Fills && r.results[i].ExitCode == 0 {
			r.queue = append(r.queue, turn{Step: step, isRepeat: true})
		}
	}
}
