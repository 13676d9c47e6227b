package sandbox

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/process"
)

// order is one layer for a builder. It may hold credentials, so it goes through a pipe.
type order struct {
	Engine     string
	Offline    bool
	CacheBytes int64

	Image     *images.Image
	Mounts    []images.Mount
	Limits    Limits
	Base, Top string
	Content   string
	Kept      []string
	Layer     Layer
}

// failure is why a builder has no layer. The zero failure says that it has.
type failure struct {
	Err  string
	Tail []byte
}

// Build is the whole work of the program in Options.Builder. It reads an order from input and answers on output.
func Build(ctx context.Context, input io.Reader, output io.Writer) error {
	var o order
	if err := json.NewDecoder(input).Decode(&o); err != nil || o.Image == nil {
		return errors.New("the input is no layer to build; `nuhuh prepare` builds them ahead of time")
	}
	var failed failure
	if err := o.build(ctx); err != nil {
		setup, _ := errors.AsType[*SetupError](setupError("", err))
		failed = failure{setup.Err.Error(), setup.Tail}
	}
	return json.NewEncoder(output).Encode(failed)
}

func (o order) build(ctx context.Context) error {
	e, err := Connect(ctx, Options{Engine: o.Engine, Offline: o.Offline, CacheBytes: o.CacheBytes})
	if err != nil {
		return err
	}
	defer e.Close()
	e.begin(ctx)
	s := &stack{image: o.Image, mounts: o.Mounts, limits: o.Limits, base: o.Base, top: o.Top, content: o.Content, kept: o.Kept}
	defer s.release()
	if err := e.use(ctx, s, s.top); err != nil {
		return err
	}
	if err := e.push(ctx, s, o.Layer, false); err != nil {
		return err
	}
	e.trim(ctx)
	return nil
}

// delegate has the builder make a layer. If it gives no answer, the layer is simply still missing.
// Only this one is ordered: a later layer would be made of files that may have changed since its key was.
func (e *Engine) delegate(ctx context.Context, s *stack, layer Layer) error {
	input, err := json.Marshal(order{
		Engine: strings.Replace(e.info.Kind, "podman", "docker", 1), Offline: e.options.Offline, CacheBytes: e.options.CacheBytes,
		Image: s.image, Mounts: s.mounts, Limits: s.limits, Base: s.base, Top: s.top, Content: s.content, Kept: s.kept, Layer: layer,
	})
	var answer bytes.Buffer
	builder := exec.Command(e.options.Builder[0], e.options.Builder[1:]...)
	builder.Stdin, builder.Stdout, builder.SysProcAttr = bytes.NewReader(input), &answer, process.Detached()
	if err != nil || builder.Start() != nil {
		return ctx.Err()
	}
	e.progress(layer.Purpose)
	ended := make(chan error, 1)
	go func() { ended <- builder.Wait() }()
	select {
	case <-ended:
	case <-ctx.Done():
		// An interrupt is a wish to stop, while a deadline only ends the waiting.
		if errors.Is(ctx.Err(), context.Canceled) && builder.Process.Signal(os.Interrupt) == nil {
			<-ended
		}
		return ctx.Err()
	}
	var failed failure
	if _ = json.Unmarshal(answer.Bytes(), &failed); failed.Err != "" {
		return &SetupError{Purpose: layer.Purpose, Tail: failed.Tail, Err: errors.New(failed.Err)}
	}
	return nil
}
