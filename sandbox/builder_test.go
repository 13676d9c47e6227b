package sandbox

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func withBuilder(t *testing.T, r rig, progress func(string)) rig {
	t.Setenv("NUHUH_TEST_ROLE", "builder")
	return r.another(t, Options{Builder: os.Args[:1], Progress: progress})
}

func slowLayer(script string) Job {
	return Job{
		Layers: []Layer{{Purpose: "compiling", Key: script, Steps: []Step{{Args: []string{"sh", "-c", script}}}}},
		Steps:  []Step{{Args: []string{"cat", CacheDir + "/began"}}},
	}
}

// lateDeadline passes when it is told to, so that a slow machine cannot make it pass too early.
type lateDeadline struct{ context.Context }

func (c lateDeadline) Err() error {
	if c.Context.Err() != nil {
		return context.DeadlineExceeded
	}
	return nil
}

func TestALayerThatOutlastsADeadlineIsFinishedAndNotBegunAgain(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		ctx, pass := context.WithCancel(t.Context())
		defer pass()
		first := withBuilder(t, r, func(line string) {
			if line == "compiling" {
				pass()
			}
		})
		job := slowLayer("sleep 1; echo once >" + CacheDir + "/began")
		if _, err := first.try(lateDeadline{ctx}, job); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("the first run gave %v", err)
		}
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
			if usage, _ := r.engine.Usage(t.Context()); usage.Containers > 0 || usage.Layers > 1 {
				break
			} else if time.Now().After(deadline) {
				t.Fatal("nothing went on building")
			}
		}
		var lines []string
		next := r.another(t, Options{Progress: func(line string) { lines = append(lines, line) }})
		if results := next.run(t, job); string(results[0].Tail) != "once\n" || slices.Contains(lines, "compiling") {
			t.Errorf("the next run printed %q after %q", results[0].Tail, lines)
		}
	})
}

func TestABuildersFailureIsTheLayersOwn(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		_, err := withBuilder(t, r, nil).try(t.Context(), slowLayer("echo no such crate; exit 3"))
		if setup, ok := errors.AsType[*SetupError](err); !ok || setup.Error() != "compiling: sh exited with 3" || !strings.Contains(string(setup.Tail), "no such crate") {
			t.Errorf("got %v", err)
		}
		// A builder that cannot start costs only its gain.
		if results := r.another(t, Options{Builder: []string{"/no/such/program"}}).run(t, slowLayer("echo here >"+CacheDir+"/began")); string(results[0].Tail) != "here\n" {
			t.Errorf("got %q", results[0].Tail)
		}
	})
}

func TestAnInterruptEndsTheBuilderAndItsContainer(t *testing.T) {
	onEachEngine(t, func(t *testing.T, r rig) {
		ctx, interrupt := context.WithCancel(t.Context())
		defer interrupt()
		building := withBuilder(t, r, func(line string) {
			if line == "compiling" {
				time.AfterFunc(500*time.Millisecond, interrupt)
			}
		})
		// connect's clean-up looks for the container.
		if _, err := building.try(ctx, slowLayer("sleep 600")); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
