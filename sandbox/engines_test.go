//go:build unix

package sandbox

import (
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/sandbox/internal/backend"
)

// namesLoopback holds that localhost is 127.0.0.1 and nothing else, and that one container can have further names.
func namesLoopback(t *testing.T, r rig) {
	const read = `grep -v '^#' /etc/hosts | grep -E '[[:space:]](localhost|db)([[:space:]]|$)'`
	want(t, r.output(t, Job{Layers: []Layer{stamp("below")}}, read), "127.0.0.1 localhost sandbox")

	s, err := r.engine.assemble(t.Context(), Job{Image: r.image}, false)
	must(t, err)
	defer s.release()
	var output strings.Builder
	must(t, r.engine.runScript(t.Context(), backend.Container{
		Root: backend.LayerName(s.top), Labels: r.engine.labels(grace, "", ""), User: r.engine.user, Mounts: s.mounts,
		Hosts: map[string]string{"db": "127.0.1.1"}, Stdout: &output,
	}, read))
	want(t, output.String(), "127.0.0.1 localhost sandbox\n127.0.1.1 db\n")
}

func TestLoopbackHasItsNamesOnEveryEngine(t *testing.T) {
	onEachEngine(t, namesLoopback)
	t.Run("diskless", func(t *testing.T) {
		isolate(t)
		enginetest.UseDisklessDocker(t)
		r := connect(t, Options{Engine: "docker"})
		want(t, r.engine.SharesDisk(), false)
		namesLoopback(t, r.withBusybox(t))
	})
}
