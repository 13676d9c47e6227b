//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

// withService compares two projects that differ only in a compose file. The test of the one with it connects to port.
func withService(server, image string, port int, allowance time.Duration) func(*bench) {
	return func(b *bench) {
		// Where the image cannot be had, the server that CI unpacks stands in.
		if dir, err := exec.Command("nuhuh-base-images").Output(); err == nil {
			b.env = append(b.env, fmt.Sprintf("PATH=%s:%s/%s/programs", os.Getenv("PATH"), strings.TrimSpace(string(dir)), server))
		}
		plain, served := projecttest.Stage(b, "node"), projecttest.Stage(b, "node")
		plain.Write("test/server.test.js", "require('node:net');\n")
		served.Write("test/server.test.js", fmt.Sprintf("const socket = require('node:net').connect(%d, 'server', () => socket.destroy());\n", port))
		served.Write("compose.yaml", fmt.Sprintf("services:\n  server:\n    image: %s\n    environment: [POSTGRES_PASSWORD=test]\n", image))
		plain.Commit()
		served.Commit()
		without, with := b.inDocker(plain), b.inDocker(served)
		label, isGreen := image, with.accept
		with.accept = func(output string) bool {
			if strings.Contains(output, "service server: "+images.HostToolchainName) {
				label = "this machine's " + server
			}
			return isGreen(output) && strings.Contains(output, "service server: ")
		}
		m := b.medians(usualWarmUps, b.rounds, without, with)
		b.report.service(label, m[0].elapsed, m[1].elapsed, allowance)
	}
}
