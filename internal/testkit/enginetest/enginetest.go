// Package enginetest gives tests the engines and toolchains that they need, or
// skips them. With NUHUH_TEST_STRICT=1, as in CI, a missing one is a failure.
package enginetest

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Docker returns the address of the Docker engine that was started for the
// tests. It is never discovered, so that no test lands on an engine by chance.
func Docker(t testing.TB) string {
	t.Helper()
	return address(t, "DOCKER_HOST")
}

// Containerd is Docker's counterpart for containerd.
func Containerd(t testing.TB) string {
	t.Helper()
	return address(t, "CONTAINERD_ADDRESS")
}

// UseDisklessDocker makes the test's Docker one that shares no disk with this machine, as Docker Desktop's.
// Its containers know this machine as host.docker.internal, which is 127.0.0.2.
func UseDisklessDocker(t testing.TB) {
	t.Helper()
	t.Setenv("DOCKER_HOST", address(t, "NUHUH_TEST_DISKLESS_DOCKER_HOST"))
}

// UseNewDocker makes the test's Docker a local one of release 28 or later, with the containerd image store.
func UseNewDocker(t testing.TB) {
	t.Helper()
	t.Setenv("DOCKER_HOST", address(t, "NUHUH_TEST_NEW_DOCKER_HOST"))
}

// Exhaustive reports whether the cases with a database are to run on every engine, which takes minutes, and not on one or two.
func Exhaustive() bool { return os.Getenv("NUHUH_TEST_EVERY_ENGINE") == "1" }

// Need requires programs on PATH. A short run leaves out the JVM's build tools and the agent clients, which take most of the time.
func Need(t testing.TB, programs ...string) {
	t.Helper()
	for _, program := range programs {
		if testing.Short() && (program == "gradle" || program == "mvn" || strings.HasPrefix(program, "pinned-")) {
			Missing(t, program+" is too slow for a short run")
		}
		if _, err := exec.LookPath(program); err != nil {
			Missing(t, program+" is not installed")
		}
	}
}

// Symlink makes a link, which Windows allows only some users.
func Symlink(t testing.TB, target, link string) {
	t.Helper()
	if err := os.Symlink(target, link); err != nil {
		Missing(t, err.Error())
	}
}

// Missing ends a test that lacks something from the machine. No test skips in another way.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("NUHUH_TEST_STRICT") == "1" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

func address(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		Missing(t, "no engine: set "+variable+" to one that you started for the tests")
	}
	return value
}
