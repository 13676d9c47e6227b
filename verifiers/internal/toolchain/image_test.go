package toolchain

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

func environmentOf(t *testing.T, src Source, trust Trust) Environment {
	t.Helper()
	env, err := Affected(src, nil, ".")[0].Environment(t.Context(), []Check{Test}, trust)
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func TestTheImageHasTheVersionThatTheProjectDeclares(t *testing.T) {
	t.Setenv("PATH", "")
	t.Setenv("RUSTUP_HOME", t.TempDir())
	engines := func(constraint string) files {
		return files{"package.json": `{"engines": {"node": "` + constraint + `"}}`}
	}
	requires := func(constraint string) files {
		return files{"pyproject.toml": "[project]\nrequires-python = '" + constraint + "'"}
	}
	wrapper := files{"gradlew": "", "gradle/wrapper/gradle-wrapper.properties": `distributionUrl=https\://example.com/gradle-7.6-bin.zip`}
	for _, c := range []struct {
		files files
		want  string
	}{
		{engines(""), "node:24-trixie"},
		{engines(">=18"), "node:24-trixie"},
		{engines(">= 18.1 < 23"), "node:22-trixie"},
		{engines("^16 || ^18.19"), "node:18-bookworm"},
		{files{"package.json": `{"engines": {"node": "^20 || ^26"}, "packageManager": "pnpm@11.3.0"}`}, "node:26-trixie"},
		{engines("20.x"), "node:20-trixie"},
		{engines("20.11.1"), "node:20.11.1"},
		{joined(engines(">=18"), files{".nvmrc": "# ours\r\nv20.11\r\n"}), "node:20.11"},
		{joined(engines(""), files{".nvmrc": "lts/jod"}), "node:22-trixie"},
		{joined(engines(""), files{".tool-versions": "python 3.12\nnodejs 21"}), "node:21-bookworm"},
		{files{"go.mod": "module m\ngo 1.16"}, "golang:1.26-trixie"},
		{files{"go.mod": "module m\ngo 1.23.0"}, "golang:1.26-trixie"},
		{files{"go.mod": "module m\ngo 1.23.0", ".go-version": "1.23"}, "golang:1.23-bookworm"},
		{files{"go.mod": "module m\ngo 1.23\ntoolchain go1.27.4"}, "golang:1.27.4-trixie"},
		{files{"Cargo.toml": ""}, "rust:1-trixie"},
		{files{"Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel = '1.85.0'"}, "rust:1.85.0-bookworm"},
		{files{"Cargo.toml": "", "rust-toolchain": "1.92\n"}, "rust:1.92-trixie"},
		{requires(">=3.9"), "python:3.13-trixie"},
		{requires(">=3.9,<3.12"), "python:3.11-trixie"},
		{requires("~=3.10.4"), "python:3.10-trixie"},
		{joined(requires(">=3.9"), files{".python-version": "3.12.1"}), "python:3.12-trixie"},
		{joined(requires(">=3.9"), files{".venv/pyvenv.cfg": "version = 3.10.2"}), "python:3.10-trixie"},
		{wrapper, "eclipse-temurin:17-jdk-noble"},
		{joined(wrapper, files{"app/build.gradle.kts": "// jvmToolchain(25)\nlanguageVersion = JavaLanguageVersion.of(11)"}), "eclipse-temurin:17-jdk-noble"},
		{joined(wrapper, files{"build.gradle": "kotlin { jvmToolchain(21) }"}), "eclipse-temurin:17-jdk-noble"},
		{files{"Makefile": "test:\n\t$(CC) a.c"}, "buildpack-deps:trixie"},
		{files{"Makefile": "test:\n\tpython3 -m unittest"}, "python:3.13-trixie"},
	} {
		if got := environmentOf(t, inMemory(t, c.files), Trust{}).Image.Reference; got != c.want {
			t.Errorf("%v: got %s, want %s", c.files, got, c.want)
		}
	}
}

// installNode lays out a Node.js that fails the test if it is ever run.
func installNode(t *testing.T, prefix, minor string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		enginetest.Missing(t, "the host-toolchain image is for Linux")
	}
	ran := filepath.Join(t.TempDir(), "ran")
	for name, content := range (files{
		"bin/node": "#!/bin/sh\n: >" + ran, "etc/npmrc": "_authToken=secret",
		"include/node/node_version.h": "#define NODE_MAJOR_VERSION 22\n#define NODE_MINOR_VERSION " + minor + "\n",
	}) {
		name = filepath.Join(prefix, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Cleanup(func() {
		if hostpath.Exists(ran) {
			t.Errorf("the node in %s was run", prefix)
		}
	})
}

func TestTheHostToolchainIsNeverTheProjectsOwnNorItsSettings(t *testing.T) {
	p := projecttest.New(t, nodePackage("", testScript))
	src, prefix := sourceOf(t, p), hostpath.Resolved(t.TempDir())
	installNode(t, p.Path("node_modules"), "1")
	installNode(t, prefix, "1")
	t.Setenv("PATH", p.Path("node_modules/bin")+":node_modules/bin:"+prefix+"/bin")

	image := environmentOf(t, src, Trust{}).Image
	found, err := image.Host(t.Context())
	if want := []string{prefix + "/bin", prefix + "/include"}; err != nil || !slices.Equal(found.Folders, want) {
		t.Errorf("got %v, %v; want %v", found.Folders, err, want)
	}
	if image.Reference != "node:22-trixie" {
		t.Errorf("with no version declared the image is %s, not this machine's", image.Reference)
	}

	t.Setenv("HOME", prefix)
	if _, err := image.Host(t.Context()); err == nil || !strings.Contains(err.Error(), "home folder") {
		t.Errorf("a toolchain in the home folder itself gave %v", err)
	}
}

func TestThePinnedNodeIsTakenFromAVersionManagerAndAnotherInTheShellIsNamed(t *testing.T) {
	onPath, fnm := hostpath.Resolved(t.TempDir()), hostpath.Resolved(t.TempDir())
	managed := filepath.Join(fnm, "node-versions/v22.4.0/installation")
	installNode(t, onPath, "9")
	installNode(t, managed, "4")
	t.Setenv("PATH", onPath+"/bin")
	t.Setenv("HOME", t.TempDir())
	t.Setenv("NVM_DIR", "")
	t.Setenv("FNM_DIR", fnm)
	for pin, want := range map[string]struct{ prefix, mismatch string }{
		"22":   {onPath, ""},
		"22.4": {managed, "Node.js 22.9, where the project declares 22.4"},
		"22.5": {onPath, "Node.js 22.9, where the project declares 22.5"},
	} {
		src := inMemory(t, joined(nodePackage("", testScript), files{".nvmrc": pin}))
		found, err := environmentOf(t, src, Trust{}).Image.Host(t.Context())
		if err != nil || found.Path[0] != want.prefix+"/bin" || found.Mismatch != want.mismatch {
			t.Errorf("%s: got %+v, %v; want %+v", pin, found, err, want)
		}
	}
}

func TestGradleStartsOnAJavaThatItRunsOnAndFindsTheBuildsOwn(t *testing.T) {
	sdkman := projecttest.New(t, files{
		"candidates/java/9/release": `JAVA_VERSION="9.0.4"`, "candidates/java/9/bin/java": "",
		"candidates/java/21/release": `JAVA_VERSION="21.0.2"`, "candidates/java/21/bin/java": "",
	})
	old, current := hostpath.Resolved(sdkman.Path("candidates/java/9")), hostpath.Resolved(sdkman.Path("candidates/java/21"))
	t.Setenv("SDKMAN_DIR", sdkman.Path("."))
	t.Setenv("JAVA_HOME", current)
	for gradle, home := range map[string]string{"4.10": old, "9.1": current} {
		src := inMemory(t, files{
			"gradlew": "", "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=gradle-" + gradle + "-bin.zip", "build.gradle": "jvmToolchain(9)",
		})
		found, err := environmentOf(t, src, Trust{}).Image.Host(t.Context())
		if err != nil || found.Env[0] != "JAVA_HOME="+home || !slices.Contains(found.Folders, old) || found.Mismatch != "" {
			t.Errorf("Gradle %s: got %+v, %v; want it to run on %s", gradle, found, err, home)
		}
	}
}
