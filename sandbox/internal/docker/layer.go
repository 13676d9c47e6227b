package docker

import (
	"context"
	"io"
	"slices"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/image"
	"github.com/docker/docker/client"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Load imports an image archive, which carries its own name and labels.
func (e *Engine) Load(ctx context.Context, _ string, _ map[string]string, archive io.Reader) error {
	response, err := e.client.ImageLoad(ctx, archive, client.ImageLoadWithQuiet(true))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return readEvents(response.Body, func(event) {})
}

// HasLayer reports whether the engine has a layer.
func (e *Engine) HasLayer(ctx context.Context, key string) (bool, error) {
	_, err := e.client.ImageInspect(ctx, backend.LayerName(key))
	if errdefs.IsNotFound(err) {
		return false, nil
	}
	return err == nil, err
}

// Layers lists the owner's layers.
func (e *Engine) Layers(ctx context.Context, owner string) ([]backend.Layer, error) {
	list, err := e.client.ImageList(ctx, image.ListOptions{All: true, Filters: labelled(backend.OwnerLabel, owner)})
	if err != nil {
		return nil, err
	}
	// The engine counts all that lies below an image in its size.
	sizes := map[string]int64{}
	for _, summary := range list {
		sizes[summary.Labels[backend.LayerLabel]] = summary.Size
	}
	var layers []backend.Layer
	for _, summary := range list {
		layer := backend.Layer{Key: summary.Labels[backend.LayerLabel], Parent: summary.Labels[backend.ParentLabel]}
		if below, ok := sizes[layer.Parent]; ok {
			layer.Bytes = max(summary.Size-below, 0)
		}
		if !slices.ContainsFunc(layers, func(l backend.Layer) bool { return l.Key == layer.Key }) {
			layers = append(layers, layer)
		}
	}
	return layers, nil
}

// RemoveLayer removes a layer's image. It goes by label, so as to find one that has lost its name to a twin.
func (e *Engine) RemoveLayer(ctx context.Context, key string) error {
	list, err := e.client.ImageList(ctx, image.ListOptions{All: true, Filters: labelled(backend.LayerLabel, key)})
	if err != nil {
		return err
	}
	for _, summary := range list {
		if _, err := e.client.ImageRemove(ctx, summary.ID, image.RemoveOptions{}); err != nil && !errdefs.IsNotFound(err) {
			return err
		}
	}
	return nil
}
