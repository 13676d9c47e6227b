package registrytest

import (
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/words"
)

// The functions here lay this machine's toolchains out as the official images do, less what no small project needs.

const imagePath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"

// ask returns a program's answer, which must come.
func ask(t testing.TB, program string, args ...string) string {
	t.Helper()
	enginetest.Need(t, program)
	output, err := exec.Command(program, args...).Output()
	must(t, err)
	return strings.TrimSpace(string(output))
}

// spread puts the files under root at place, each in place of its link, but for those whose names have one of the endings.
func (image Image) spread(t testing.TB, place, root string, leaveOut ...string) {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		unwanted := err == nil && words.HasSuffix("/"+name, leaveOut...)
		if unwanted && entry.IsDir() {
			return fs.SkipDir
		}
		if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() && !unwanted {
			image.Folders[path.Join(place, name)] = filepath.Join(root, name)
		}
		return err
	}))
}

func official(env ...string) Image {
	return Image{Base: Debian, Folders: map[string]string{}, Links: map[string]string{}, Scripts: map[string]string{}, Env: env}
}

// Golang is like the image golang.
func Golang(t testing.TB) Image {
	image, root := official("PATH=/go/bin:/usr/local/go/bin:"+imagePath, "GOPATH=/go", "GOTOOLCHAIN=local"), ask(t, "go", "env", "GOROOT")
	image.spread(t, "/usr/local/go/src", root+"/src", "/cmd", "/testdata", "_test.go")
	for _, part := range []string{"VERSION", "go.env", "bin", "pkg"} {
		image.Folders["/usr/local/go/"+part] = root + "/" + part
	}
	return image
}

// Node is like the image node.
func Node(t testing.TB) Image {
	image := official("PATH=" + imagePath)
	image.Folders["/usr/local/bin/node"] = ask(t, "node", "--print", "process.execPath")
	image.Folders["/usr/local/lib/node_modules/npm"] = ask(t, "sh", "-c", `dirname "$(dirname "$(realpath "$(command -v npm)")")"`)
	image.Links["/usr/local/bin/npm"] = "../lib/node_modules/npm/bin/npm-cli.js"
	image.Scripts["/usr/local/bin/docker-entrypoint.sh"] = "#!/bin/sh\nexec node \"$@\"\n"
	image.Entrypoint = []string{"docker-entrypoint.sh"}
	return image
}

// Python is like the image python, and so has no pytest.
func Python(t testing.TB) Image {
	facts := strings.Split(ask(t, "python3", "-c", `import sys, sysconfig as s
print(sys._base_executable, s.get_path("stdlib"), s.get_config_var("LIBDIR") + "/" + s.get_config_var("INSTSONAME"), s.get_config_var("WHEEL_PKG_DIR") or "", ".", sep="\n")`), "\n")
	image := official("PATH="+imagePath, "LD_LIBRARY_PATH=/usr/local/lib")
	image.Folders["/usr/local/bin/python3"], image.Links["/usr/local/bin/python"] = facts[0], "python3"
	image.spread(t, "/usr/local/lib/"+filepath.Base(facts[1]), facts[1], "/site-packages", "/test", "/idlelib", "/lib2to3", ".opt-1.pyc", ".opt-2.pyc", ".a")
	for place, source := range map[string]string{"/usr/local/lib/" + filepath.Base(facts[2]): facts[2], facts[3]: facts[3]} {
		if _, err := os.Stat(source); err == nil {
			image.Folders[place] = source
		}
	}
	return image
}

// Temurin is like the image eclipse-temurin with the JDK in home, but that it has git.
func Temurin(t testing.TB, home string) Image {
	image := official("PATH=/opt/java/openjdk/bin:"+imagePath, "JAVA_HOME=/opt/java/openjdk", "LANG=C.UTF-8")
	image.spread(t, "/opt/java/openjdk", home, "/jmods", "/src.zip", "/man", "/legal", "_nocoops.jsa", "_coh.jsa")
	return image
}
