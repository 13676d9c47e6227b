package sandbox

import (
	"context"
	"testing"
	"time"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/ledger"
)

// listing is an engine on which a run can begin in the very moment that its containers are listed.
type listing struct {
	backend.Backend
	meanwhile func()
	removed   []string
}

func (l *listing) Containers(context.Context, string) (map[string]map[string]string, error) {
	l.meanwhile()
	return map[string]map[string]string{"live": {backend.SessionLabel: "new"}, "left": {backend.SessionLabel: "dead"}}, nil
}

func (l *listing) RemoveContainer(_ context.Context, name string) error {
	l.removed = append(l.removed, name)
	return nil
}

func TestASweepSparesARunThatHadNotYetLockedItsLease(t *testing.T) {
	leases := ledger.Ledger(t.TempDir())
	lease := func(session string) func(bool) {
		end, err := leases.Lease(t.Context(), session)
		must(t, err)
		return end
	}
	lease("dead")(false)
	lease("new")(false)
	engine := &listing{meanwhile: func() {
		end := lease("new")
		t.Cleanup(func() { end(true) })
	}}
	_, err := (&Engine{backend: engine, leases: leases}).sweep(t.Context())
	must(t, err)
	if len(engine.removed) != 1 || engine.removed[0] != "left" {
		t.Errorf("removed %v", engine.removed)
	}
}

func TestAContainerThatIsNotWaitedForStillGoes(t *testing.T) {
	isolate(t)
	r := connect(t, Options{Engine: "docker", SkipWait: true})
	results := r.run(t, Job{Steps: []Step{{Args: []string{"sh", "-c", "sleep 600 & echo all of it; exit 3"}}}})
	if results[0].ExitCode != 3 || string(results[0].Tail) != "all of it\n" {
		t.Errorf("got %+v", results[0])
	}
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if usage, err := r.engine.Usage(t.Context()); err == nil && usage.Containers == 0 {
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("left behind: %+v, %v", usage, err)
		}
	}
}
