package projecttest

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// addGradleWrapper writes a wrapper that downloads the Gradle on PATH from a
// server on loopback, which lasts as long as the test. Before running the
// wrapper on the host, point GRADLE_USER_HOME at a temporary folder.
func (p *Project) addGradleWrapper() {
	p.t.Helper()
	program, err := exec.LookPath("gradle")
	p.must(err)
	program, err = filepath.EvalSymlinks(program)
	p.must(err)
	home := filepath.Dir(filepath.Dir(program))
	launchers, _ := filepath.Glob(filepath.Join(home, "lib", "gradle-launcher-*.jar"))
	if len(launchers) == 0 {
		p.t.Fatalf("%s is not in a Gradle distribution", program)
	}
	name := "gradle-" + strings.TrimSuffix(strings.TrimPrefix(filepath.Base(launchers[0]), "gradle-launcher-"), ".jar")

	// The archive's one folder is named for the release. It is only stored: the jars are compressed already.
	served := At(p.t, p.t.TempDir())
	p.must(os.Symlink(home, served.Path(name)))
	served.Run("zip", "-q", "-0", "-r", name+"-bin.zip", name)
	server := httptest.NewServer(http.FileServer(http.Dir(served.Dir)))
	p.t.Cleanup(server.Close)
	p.run([]string{"GRADLE_USER_HOME=" + p.t.TempDir()},
		[]string{program, "--no-daemon", "--offline", "-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1", "wrapper", "--gradle-distribution-url", server.URL + "/" + name + "-bin.zip"})
}
