package sandbox

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Usage counts what one user's cache folder has in an engine. Pulled images are the engine's own, and are left out.
type Usage struct {
	Layers, Containers int
	Bytes              int64
}

// Usage returns what the engine holds now.
func (e *Engine) Usage(ctx context.Context) (Usage, error) {
	containers, err := e.backend.Containers(ctx, e.owner)
	if err != nil {
		return Usage{}, err
	}
	layers, err := e.backend.Layers(ctx, e.owner)
	usage := measure(layers)
	archived, _ := e.trimArchives(math.MaxInt64)
	usage.Containers, usage.Bytes = len(containers), usage.Bytes+archived
	return usage, err
}

// Prune removes all that no living run is using, and returns what it removed.
func (e *Engine) Prune(ctx context.Context) (Usage, error) {
	containers, err := e.sweep(ctx)
	if err != nil {
		return Usage{Containers: containers}, err
	}
	freed, err := e.evict(ctx, -1)
	_, archived := e.trimArchives(-1)
	freed.Containers, freed.Bytes = containers, freed.Bytes+archived
	_, _ = os.RemoveAll(e.pullsDir()), os.RemoveAll(e.treesDir())
	return freed, err
}

// measure does not count bases as layers: no job asked for them, and they hold next to nothing.
func measure(layers []backend.Layer) Usage {
	var usage Usage
	for _, layer := range layers {
		if layer.Parent != "" {
			usage.Layers++
			usage.Bytes += layer.Bytes
		}
	}
	return usage
}

// sweep removes the containers of runs that have died.
func (e *Engine) sweep(ctx context.Context) (removed int, err error) {
	// A session that is dead before the listing cannot add to it.
	earlier := e.leases.Sessions()
	containers, err := e.backend.Containers(ctx, e.owner)
	if err != nil {
		return 0, err
	}
	// A new lease looks dead until it is locked, which it is before its run has a container.
	sessions := e.leases.Sessions()
	for name, labels := range containers {
		alive, known := sessions[labels[backend.SessionLabel]]
		if !known {
			// Its run has only just begun, or has lost the cache folder.
			expires, _ := strconv.ParseInt(labels[backend.ExpiresLabel], 10, 64)
			alive = time.Now().Unix() <= expires
		}
		if alive {
			continue
		}
		if removeErr := e.backend.RemoveContainer(ctx, name); removeErr != nil {
			err = errors.Join(err, removeErr)
			continue
		}
		removed++
	}
	for session, wasAlive := range earlier {
		if !wasAlive && !sessions[session] && err == nil {
			e.leases.Forget(session)
		}
	}
	return removed, err
}

// trim brings the layers under the cap. A failure costs only space, and the next new layer trims again.
func (e *Engine) trim(ctx context.Context) {
	_, _ = e.evict(ctx, e.options.CacheBytes)
	e.trimArchives(e.options.CacheBytes / archiveShare)
}

// evict removes the layers that were used longest ago until the rest fit in limit.
// It spares those in use, and those that others lie on.
func (e *Engine) evict(ctx context.Context, limit int64) (Usage, error) {
	layers, err := e.backend.Layers(ctx, e.owner)
	if err != nil {
		return Usage{}, err
	}
	used := map[string]time.Time{}
	for _, layer := range layers {
		used[layer.Key] = e.layers.LastUsed(layer.Key)
	}
	slices.SortFunc(layers, func(a, b backend.Layer) int { return used[a.Key].Compare(used[b.Key]) })

	var gone []backend.Layer
	tried := map[string]bool{}
	for measure(layers).Bytes > limit {
		i := slices.IndexFunc(layers, func(layer backend.Layer) bool {
			return !tried[layer.Key] && !slices.ContainsFunc(layers, func(above backend.Layer) bool { return above.Parent == layer.Key })
		})
		if i < 0 {
			break
		}
		layer := layers[i]
		tried[layer.Key] = true
		evicted, evictErr := e.layers.Evict(layer.Key, func() error { return e.backend.RemoveLayer(ctx, layer.Key) })
		err = errors.Join(err, evictErr)
		if evicted {
			gone = append(gone, layer)
			layers = slices.Delete(layers, i, i+1)
		}
	}

	// Layers that were never built, or were removed by hand, leave entries behind.
	for _, key := range e.layers.Keys() {
		if _, exists := used[key]; !exists && (limit < 0 || time.Since(e.layers.LastUsed(key)) > 30*24*time.Hour) {
			_, _ = e.layers.Evict(key, func() error { return nil })
		}
	}
	return measure(gone), err
}
