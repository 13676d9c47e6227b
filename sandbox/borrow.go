package sandbox

import (
	"context"
	"errors"
	"io"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// Loan is a folder of another image, such as a second JDK. A configured image and the host-toolchain image do without it.
type Loan struct {
	Image string
	// Source is absolute, and Target lies under CacheDir.
	Source, Target string
}

// layersFor returns the job's layers that its image needs.
func layersFor(job Job, image *images.Image) []Layer {
	borrows := !job.Image.Configured && image.Name != images.HostToolchainName
	return lists.Filter(job.Layers, func(layer Layer) bool { return layer.Borrows == nil || borrows })
}

// borrow builds the layer key by piping a folder from one container into another.
func (e *Engine) borrow(ctx context.Context, s *stack, loan Loan, key string, insist bool) error {
	lender, err := e.assemble(ctx, Job{Image: images.Spec{Reference: loan.Image}}, insist)
	if err != nil {
		return err
	}
	defer lender.release()

	reader, writer := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		err := e.runScript(ctx, backend.Container{
			Root: backend.LayerName(lender.top), Labels: e.labels(grace, "", ""), User: e.user, Stdout: writer,
		}, `tar -c -f - -C "$1" .`, loan.Source)
		writer.CloseWithError(err)
		sent <- err
	}()
	input := &watchedReader{Reader: reader}
	err = e.runScript(ctx, backend.Container{
		Root: backend.LayerName(s.top), Labels: e.labels(grace, key, s.top), User: e.user, Stdin: input, Keep: input.complete.Load,
	}, `mkdir -p "$1"; tar -x -p -o -f - -C "$1"; cat >/dev/null; date +%s >/sandbox/.sealed`, loan.Target)
	reader.Close()
	if sendErr := <-sent; sendErr != nil && !errors.Is(sendErr, io.ErrClosedPipe) {
		return sendErr
	}
	return err
}
