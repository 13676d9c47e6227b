package toolchain

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func TestAFloorOrAMovingChannelGivesTheImageOfThisMachinesRelease(t *testing.T) {
	if runtime.GOOS == "windows" {
		enginetest.Missing(t, "the stand-in for go is a shell script")
	}
	const rust = "[pkg.cargo]\nversion = '0.92.0'\n[pkg.rustc]\nversion = '1.91.1 (abc 2025-11-07)'\n"
	machine := projecttest.New(t, files{
		"go/bin/go": "#!/bin/sh\n", "go/VERSION": "go1.24.7\ntime 2025-08-29\n",
		"rustup/settings.toml": "default_toolchain = 'stable-x86_64'",
		"rustup/toolchains/stable-x86_64/lib/rustlib/multirust-channel-manifest.toml": rust,
	})
	t.Setenv("PATH", machine.Path("go/bin"))
	t.Setenv("RUSTUP_HOME", machine.Path("rustup"))
	t.Setenv("RUSTUP_TOOLCHAIN", "")
	for _, c := range []struct {
		files files
		want  string
	}{
		{files{"go.mod": "module m\ngo 1.18"}, "golang:1.24-bookworm"},
		{files{"go.mod": "module m\ngo 1.23\ntoolchain go1.23.4"}, "golang:1.24-bookworm"},
		{files{"go.mod": "module m\ngo 1.24.2"}, "golang:1.24.2-bookworm"},
		{files{"go.mod": "module m\ngo 1.25.0"}, "golang:1.25-trixie"},
		{files{"go.mod": "module m\ngo 1.22", ".tool-versions": "golang 1.22.5"}, "golang:1.22.5-bookworm"},
		{files{"Cargo.toml": ""}, "rust:1.91-trixie"},
		{files{"Cargo.toml": "", "rust-toolchain.toml": "[toolchain]\nchannel = 'stable'"}, "rust:1.91-trixie"},
		{files{"Cargo.toml": "", "rust-toolchain": "1.85"}, "rust:1.85-bookworm"},
		{files{"Cargo.toml": "", "rust-toolchain": "beta"}, "rust:1-trixie"},
	} {
		if got := environmentOf(t, inMemory(t, c.files), Trust{}).Image.Reference; got != c.want {
			t.Errorf("%v: got %s, want %s", c.files, got, c.want)
		}
	}
}

func TestAProjectThatDeclaresNoPnpmGetsOneThatItShowsSignsOf(t *testing.T) {
	const plain = "lockfileVersion: '9.0'\n"
	const patchedOld, patchedNew = plain + "patchedDependencies:\n  a@1.0.0:\n    hash: abc\n    path: a.patch\n", plain + "patchedDependencies:\n  '@b/a@1.0.0': abc\n"
	workflow := files{".github/workflows/ci.yml": "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: pnpm/action-setup@v4\n        with: {version: 9}\n"}
	for name, c := range map[string]struct {
		lockfile, manifest string
		more               files
		want               string
	}{
		"no sign":                     {patchedOld, "", nil, "10"},
		"a patch in the new form":     {patchedNew, "", nil, "12"},
		"two documents":               {"---\n" + plain + "---\n" + plain, "", nil, "12"},
		"engines":                     {plain, `"engines": {"pnpm": "^11.2"},`, nil, "11"},
		"devEngines":                  {plain, `"devEngines": {"packageManager": {"name": "pnpm", "version": "^12.1.0"}},`, nil, "12"},
		"a version manager":           {plain, "", files{"mise.toml": "[tools]\npnpm = '11.3.0'"}, "11"},
		"the workflow":                {plain, "", workflow, "9"},
		"the install before that":     {plain, "", joined(workflow, files{"node_modules/.modules.yaml": `{"packageManager": "pnpm@12.3.0"}`}), "12"},
		"an install that is outdated": {patchedNew, "", files{"node_modules/.modules.yaml": "packageManager: pnpm@10.1.0"}, "12"},
	} {
		env := environmentOf(t, inMemory(t, joined(c.more, files{"pnpm-lock.yaml": c.lockfile, "package.json": "{" + c.manifest + `"scripts": {"test": "jest"}}`})), Trust{})
		if got := strings.Join(env.Layers[0].Steps[0].Args, " "); !strings.Contains(got, " pnpm@"+c.want) {
			t.Errorf("%s: want pnpm %s, got %s", name, c.want, got)
		}
	}
}

func TestGradleRunsOnOneJavaAndBorrowsTheBuildsOthers(t *testing.T) {
	for _, c := range []struct {
		gradle, build string
		more          files
		want          string
	}{
		{"8.14", "jvmToolchain(24)", nil, "24"},
		{"8.13", "jvmToolchain(24)", nil, "21 24"},
		{"9.3", "jvmToolchain(26)", nil, "21 26"},
		{"9.4", "jvmToolchain(26)", nil, "26"},
		{"9.1", "jvmToolchain(8)", nil, "17 8"},
		{"6.9", "JavaLanguageVersion.of(11)", nil, "11"},
		{"8.10", "jvmToolchain(21)", files{"old/build.gradle": "jvmToolchain(11)"}, "21 11"},
		{"9.1", "jvmToolchain(17)", files{"gradle/gradle-daemon-jvm.properties": "toolchainVersion=25"}, "25 17"},
		{"8.10", "jvmToolchain(21)", files{".java-version": "17"}, "17 21"},
		{"8.10", "", files{".java-version": "11"}, "11"},
	} {
		env := environmentOf(t, inMemory(t, joined(c.more, files{
			"gradlew": "", "gradle/wrapper/gradle-wrapper.properties": "distributionUrl=gradle-" + c.gradle + "-bin.zip", "build.gradle": c.build,
		})), Trust{})
		got := project.ParseVersion(env.Image.Reference).String()
		for _, layer := range env.Layers {
			if layer.Borrows != nil {
				got += " " + project.ParseVersion(layer.Borrows.Image).String()
			}
		}
		if got != c.want {
			t.Errorf("Gradle %s with %s %v: got Java %s, want %s", c.gradle, c.build, c.more, got, c.want)
		}
	}
}

func TestOnlyTheUsersOwnProxyOnLoopbackOpensThatToAFetch(t *testing.T) {
	node := files{"package.json": `{"dependencies": {"a": "1"}}`}
	python, gradle, maven := files{"pytest.ini": "", "requirements.txt": "six"}, files{"gradlew": ""}, files{"pom.xml": "<project/>"}
	for name, c := range map[string]struct {
		project, home files
		proxy         string
		want          bool
	}{
		"a variable":           {project: python, proxy: "http://me:secret@localhost:3128/", want: true},
		"one with no scheme":   {project: node, proxy: "127.0.0.1:7890", want: true},
		"a proxy elsewhere":    {project: node, proxy: "http://localhost.example:3128", home: files{".npmrc": "noproxy=localhost"}},
		"npm's settings":       {project: node, home: files{".npmrc": "https-proxy=http://[::1]:8080"}, want: true},
		"Gradle's":             {project: gradle, home: files{".gradle/gradle.properties": "systemProp.https.proxyHost=127.0.0.1"}, want: true},
		"Maven's":              {project: maven, home: files{".m2/settings.xml": "<settings><proxies><proxy><host>localhost</host></proxy></proxies></settings>"}, want: true},
		"the project's choice": {project: joined(node, files{".npmrc": "proxy=http://localhost:5432\nregistry=http://localhost:5432"})},
	} {
		t.Setenv("HOME", projecttest.New(t, c.home).Dir)
		for _, variable := range []string{"http_proxy", "https_proxy", "all_proxy", "npm_config_userconfig", "gradle_user_home"} {
			t.Setenv(variable, "")
			t.Setenv(strings.ToUpper(variable), "")
		}
		t.Setenv("no_proxy", "localhost")
		t.Setenv("HTTPS_PROXY", c.proxy)
		layers := environmentOf(t, inMemory(t, c.project), Trust{Credentials: true}).Layers
		if got := slices.ContainsFunc(layers, func(layer sandbox.Layer) bool { return layer.Loopback }); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestAPatchedDependencyOfPnpm12Installs(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "node", "npm")
	p := projecttest.New(t, files{
		".gitignore":          "node_modules/\n",
		"package.json":        `{"dependencies": {"is-number": "7.0.0"}, "scripts": {"test": "cat node_modules/is-number/mark"}}`,
		"pnpm-workspace.yaml": "patchedDependencies:\n  is-number@7.0.0: mark.patch\n",
		"mark.patch":          "diff --git a/mark b/mark\nnew file mode 100644\n--- /dev/null\n+++ b/mark\n@@ -0,0 +1 @@\n+it is patched\n",
	})
	p.Run("env", "CI=", "XDG_DATA_HOME="+t.TempDir(), "npx", "--yes", "pnpm@12.31.0", "install", "--lockfile-only")
	inDocker(t, p, Test).wantGreen(t, "it is patched")
}

func TestALockfileFromAnotherPlatformGetsThisOnesOptionalPackages(t *testing.T) {
	t.Parallel()
	docker(t)
	enginetest.Need(t, "node", "npm")
	p := projecttest.New(t, files{"package.json": `{"dependencies": {"lightningcss": "1.30.1"}, "optionalDependencies": {"ms": "2.1.3"},
		"scripts": {"test": "node -p \"typeof require('lightningcss').transform + require('ms')(3000)\""}}`})
	p.Run("npm", "install", "--package-lock-only", "--ignore-scripts", "--no-audit")
	var lock map[string]any
	if err := json.Unmarshal([]byte(p.Read("package-lock.json")), &lock); err != nil {
		t.Fatal(err)
	}
	entries := lock["packages"].(map[string]any)
	for name := range entries {
		if strings.Contains(name, "lightningcss-") && !strings.HasSuffix(name, "darwin-arm64") || name == "node_modules/ms" {
			delete(entries, name)
		}
	}
	fromMac, _ := json.Marshal(lock)
	p.Write("package-lock.json", string(fromMac))
	inDocker(t, p, Test).wantGreen(t, "function3s")

	p.Replace("package.json", `"ms": "2.1.3"`, `"ms": "2.1.3", "is-number": "7.0.0"`)
	inDocker(t, p, Test).wantObstacle(t, "package-lock.json no longer matches package.json")
}

// otherTools builds a job's layers with the programs in a folder of this machine ahead of the image's.
type otherTools struct {
	*sandbox.Engine
	folder, bin string
}

func (o otherTools) Run(ctx context.Context, job sandbox.Job) (sandbox.Report, error) {
	job.Mounts = []sandbox.Mount{{Source: o.folder, Target: "/opt/other"}}
	for i, layer := range job.Layers {
		job.Layers[i].Key += " with other tools"
		for j, step := range layer.Steps {
			layer.Steps[j].Path = append(slices.Clip(step.Path), "/opt/other/"+o.bin)
		}
	}
	return o.Engine.Run(ctx, job)
}

func TestInstallScriptsRunUnderNpm12UnlessTheProjectForbidsThem(t *testing.T) {
	t.Parallel()
	engine := docker(t)
	enginetest.Need(t, "node", "npm")
	npm := projecttest.New(t, files{"package.json": "{}"})
	npm.Run("npm", "install", "--no-audit", "--no-fund", "npm@12.2.3")
	native := tarball(t, "package/", files{"package.json": `{"name": "native", "version": "1.0.0", "scripts": {"postinstall": "echo it was built >built"}}`})
	for more, want := range map[string]string{
		`"packageManager": "bun@1.3.0",`: "it was built", `"allowScripts": {"another": true},`: "it was left",
	} {
		p := projecttest.New(t, files{"native.tgz": native, "package.json": "{" + more + `"dependencies": {"native": "file:native.tgz"},
			"scripts": {"test": "cat node_modules/native/built || printf 'it was %s' left"}}`})
		perform(t, otherTools{engine, npm.Dir, "node_modules/.bin"}, sourceOf(t, p), Test, &Trust{}).wantGreen(t, want)
	}
}
