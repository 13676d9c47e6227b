package projecttest

import (
	"archive/zip"
	"io"
	"io/fs"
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

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && writeZip(w, home, name) != nil {
			panic(http.ErrAbortHandler)
		}
	}))
	p.t.Cleanup(server.Close)
	p.run([]string{"GRADLE_USER_HOME=" + p.t.TempDir()},
		[]string{program, "--no-daemon", "--offline", "-Dorg.gradle.jvmargs=-XX:TieredStopAtLevel=1", "wrapper", "--gradle-distribution-url", server.URL + "/" + name + "-bin.zip"})
}

// writeZip stores without compressing: the jars are compressed already.
func writeZip(w io.Writer, folder, top string) error {
	archive := zip.NewWriter(w)
	files := os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			_, err := archive.Create(strings.TrimSuffix(top+"/"+name, "/.") + "/")
			return err
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		file, err := archive.CreateHeader(&zip.FileHeader{Name: top + "/" + name, Method: zip.Store})
		if err == nil {
			_, err = file.Write(content)
		}
		return err
	})
	if err != nil {
		return err
	}
	return archive.Close()
}
