package supervisor

import (
	_ "embed" // the scripts
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
)

var (
	//go:embed service.sh
	serviceScript string
	//go:embed forward.sh
	forwardScript string
)

// Server is what a service's container runs. Its image needs a shell, env and sleep.
type Server struct {
	Args []string
	Dir  string
	Env  []string
	// It is ready once it listens on one of Ports, and Health succeeds. Either may be empty.
	Ports  []int
	Health []string
	// SetsUpOnLoopback marks an entrypoint that may first run the server on loopback alone. That one does not count.
	SetsUpOnLoopback bool
	// Volumes are the image's.
	Volumes  []string
	Lifetime time.Duration
}

// Forwarder returns the command that serves routes, each "address:port:target port".
func Forwarder(routes []string) []string {
	return append([]string{"/bin/sh", "-c", forwardScript, "nuhuh"}, routes...)
}

// Serve is the command of a container that writes a line once the server is ready, and ends with it or with its own input.
func (s Server) Serve() []string {
	return s.script("end_with_input\nrestore "+quote(s.Volumes...), "echo ready\nwait $server")
}

// Initialise is the command of a container that starts the server, stops it, and writes a line once its data is fit to be kept.
// If filesRoot is set, the input is a tar archive to unpack there first.
func (s Server) Initialise(filesRoot string) []string {
	unpack := ""
	if filesRoot != "" {
		unpack = fmt.Sprintf("tar -x -o -f - -C %s || exit", quote(filesRoot))
	}
	return s.script(unpack, "keep "+quote(s.Volumes...)+"\necho kept")
}

func (s Server) script(before, after string) []string {
	address := "*"
	if s.SetsUpOnLoopback {
		address = "*00000000"
	}
	ports := lists.Map(s.Ports, func(port int) string { return fmt.Sprintf("%04X", port) })
	lines := []string{
		serviceScript, fmt.Sprintf("end_after %.0f", s.Lifetime.Seconds()), before,
		fmt.Sprintf("mkdir -p %s 2>/dev/null; cd %[1]s || exit", quote(s.Dir)),
		"env " + quote(slices.Concat(s.Env, s.Args)...) + " </dev/null >&2 3<&- &", "server=$!",
		"await listens " + quote(append([]string{address}, ports...)...),
	}
	if len(s.Health) > 0 {
		lines = append(lines, "await env "+quote(slices.Concat(s.Env, s.Health)...))
	}
	return []string{"/bin/sh", "-c", strings.Join(append(lines, after), "\n"), "nuhuh"}
}
