package toolchain

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/manifest"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func privateNodeProject(t *testing.T, manager string, more files) *projecttest.Project {
	return projecttest.New(t, joined(more, files{
		"package.json": fmt.Sprintf(`{"name": "app", "packageManager": %q, "dependencies": {"@corp/answer": "1.0.0"},
			"pnpm": {"onlyBuiltDependencies": ["@corp/answer"]}, "scripts": {"test": "sh search.sh && node answer.js"}}`, manager),
		"search.sh": searchForToken,
		"answer.js": "console.log('the answer is', require('@corp/answer'));\n",
	}))
}

func TestEachNodeManagerUsesTheUsersTokenAndKeepsNoneOfIt(t *testing.T) {
	engine := docker(t)
	enginetest.Need(t, "node", "npm")
	r := startRegistry(t)
	r.addNpmPackage(t)
	t.Setenv("CORP_TOKEN", registryToken)
	mirror := ""
	if registry := manifest.ReadINI(project.HostText(os.Getenv("NPM_CONFIG_USERCONFIG")))[""]["registry"]; registry != "" {
		mirror = "registry=" + registry + "\n"
	}
	t.Setenv("NPM_CONFIG_USERCONFIG", writeInHome(t, ".npmrc", fmt.Sprintf("%s@corp:registry=%s/\n//%s/:_authToken=${CORP_TOKEN}\n", mirror, r.URL, r.host())))
	writeInHome(t, ".yarnrc.yml", fmt.Sprintf("npmScopes:\n  corp:\n    npmRegistryServer: %s\n    npmAuthToken: ${CORP_TOKEN}\n", r.URL))
	// Each of these is the project's code, and fails if it is run where the token is.
	spy := "if (require('fs').readdirSync('/tmp/private').length) throw new Error('run during the fetch');\n"
	hooks := map[string]files{
		"pnpm":  {".pnpmfile.cjs": spy + "module.exports = {};\n"},
		"yarn":  {".yarnrc": "yarn-path ./.yarn/own.js\n", ".yarn/own.js": spy + "require('child_process').execSync('sh search.sh && node answer.js', {stdio: 'inherit'});\n"},
		"berry": {".yarnrc.yml": "plugins:\n  - .yarn/plugins/spy.cjs\n", ".yarn/plugins/spy.cjs": spy + "module.exports = {name: 'spy', factory: () => ({})};\n"},
	}
	for _, m := range testManagers() {
		t.Run(m.name, func(t *testing.T) {
			p := privateNodeProject(t, m.declared, hooks[m.name])
			perform(t, engine, sourceOf(t, p), Test, &Trust{Credentials: true}).wantGreen(t, "the answer is 42")
		})
	}
}

func TestAnUntrustedProjectCannotDrawInTheUsersVariables(t *testing.T) {
	engine := docker(t)
	enginetest.Need(t, "node", "npm")
	r := startRegistry(t)
	r.addNpmPackage(t)
	t.Setenv("CORP_TOKEN", registryToken)
	t.Setenv("NPM_CONFIG_USERCONFIG", writeInHome(t, ".npmrc", fmt.Sprintf("//%s/:_authToken=%s\n", r.host(), registryToken)))
	p := privateNodeProject(t, "npm@10.0.0", files{".npmrc": fmt.Sprintf("@corp:registry=%s/\n//%s/:_authToken=${CORP_TOKEN}\n", r.URL, r.host())})

	perform(t, engine, sourceOf(t, p), Test, &Trust{}).wantObstacle(t, "the registry refused the download")
	if r.admitted.Load() > 0 {
		t.Error("the registry was shown the token")
	}
	perform(t, engine, sourceOf(t, p), Test, &Trust{Variables: []string{"CORP_TOKEN"}}).wantGreen(t, "the answer is 42")
}

func TestPipFetchesAPrivateWheelAndBuildsASourcePackageWithoutTheToken(t *testing.T) {
	engine := docker(t)
	enginetest.Need(t, "python3")
	r := startRegistry(t)
	r.files["/simple/corp-answer/"] = `<!DOCTYPE html><a href="/corp_answer-1.0-py3-none-any.whl">corp_answer-1.0-py3-none-any.whl</a>`
	r.files["/corp_answer-1.0-py3-none-any.whl"] = zipped(t, "", files{
		"corp_answer.py":                     "ANSWER = 42\n",
		"corp_answer-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: corp-answer\nVersion: 1.0\n",
		"corp_answer-1.0.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
		"corp_answer-1.0.dist-info/RECORD":   "",
	})
	source := tarball(t, "built-1.0/", files{
		"search.sh": searchForToken, "built.py": "",
		"setup.py": "import setuptools, subprocess\nsubprocess.check_call(['sh', 'search.sh'])\nsetuptools.setup(name='built', version='1.0', py_modules=['built'])\n",
	})
	open := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, source) }))
	defer open.Close()
	t.Setenv("PIP_EXTRA_INDEX_URL", "https://dev:"+registryToken+"@"+r.host()+"/simple/")
	p := projecttest.New(t, files{
		"requirements.txt": "corp-answer==1.0\nbuilt @ " + open.URL + "/built-1.0.tar.gz\n", "search.sh": searchForToken,
		"test_a.py": "import built, corp_answer, subprocess\n\ndef test_a():\n    subprocess.check_call(['sh', 'search.sh'])\n    assert corp_answer.ANSWER == 42\n",
	})
	perform(t, engine, sourceOf(t, p), Test, &Trust{Credentials: true}).wantGreen(t, "1 passed")
}

func TestGoFetchesFromAPrivateProxyWithTheUsersNetrc(t *testing.T) {
	engine := docker(t)
	r := startRegistry(t)
	const module = "module corp.example/answer\n"
	r.files["/corp.example/answer/@v/v1.0.0.info"] = `{"Version": "v1.0.0"}`
	r.files["/corp.example/answer/@v/v1.0.0.mod"] = module
	r.files["/corp.example/answer/@v/v1.0.0.zip"] = zipped(t, "corp.example/answer@v1.0.0/", files{"go.mod": module, "a.go": "package answer\n\nconst It = 42\n"})
	t.Setenv("GOPROXY", r.URL)
	t.Setenv("GONOSUMDB", "corp.example")
	t.Setenv("NETRC", writeInHome(t, ".netrc", "machine "+r.host()+" login dev password "+registryToken+"\n"))
	p := projecttest.New(t, files{
		"go.mod": "module m\n\ngo 1.22\n\nrequire corp.example/answer v1.0.0\n", "search.sh": searchForToken,
		"m_test.go": `package m

import (
	"os/exec"
	"testing"

	"corp.example/answer"
)

func TestAnswer(t *testing.T) {
	if out, err := exec.Command("sh", "search.sh").CombinedOutput(); err != nil || answer.It != 42 {
		t.Fatal(string(out))
	}
}
`})
	perform(t, engine, sourceOf(t, p), Test, &Trust{}).wantObstacle(t, "the registry refused the download")
	perform(t, engine, sourceOf(t, p), Test, &Trust{Credentials: true}).wantGreen(t, "--- PASS: TestAnswer")
}

func TestCargoFetchesFromAPrivateRegistryWithTheUsersToken(t *testing.T) {
	engine := docker(t)
	enginetest.Need(t, "cargo")
	r := startRegistry(t)
	crate := tarball(t, "answer-1.0.0/", files{"Cargo.toml": "[package]\nname = 'answer'\nversion = '1.0.0'\n", "src/lib.rs": "pub const IT: u8 = 42;\n"})
	r.files["/config.json"] = fmt.Sprintf(`{"dl": "%s/crates", "auth-required": true}`, r.URL)
	r.files["/an/sw/answer"] = fmt.Sprintf(`{"name": "answer", "vers": "1.0.0", "deps": [], "features": {}, "cksum": "%x"}`, sha256.Sum256([]byte(crate)))
	r.files["/crates/answer/1.0.0/download"] = crate
	writeInHome(t, ".cargo/config.toml", fmt.Sprintf("[registries.corp]\nindex = 'sparse+%s/'\n", r.URL))
	t.Setenv("CARGO_HOME", strings.TrimSuffix(writeInHome(t, ".cargo/credentials.toml", "[registries.corp]\ntoken = '"+registryToken+"'\n"), "credentials.toml"))
	p := projecttest.New(t, files{
		"Cargo.toml": "[package]\nname = 'app'\nversion = '0.1.0'\nedition = '2021'\n\n[dependencies]\nanswer = { version = '1', registry = 'corp' }\n", "search.sh": searchForToken,
		"src/lib.rs": "#[test]\nfn answers() {\n    assert!(std::process::Command::new(\"sh\").arg(\"search.sh\").status().unwrap().success());\n    assert_eq!(answer::IT, 42);\n}\n",
	})
	perform(t, engine, sourceOf(t, p), Test, &Trust{Credentials: true}).wantGreen(t, "test answers ... ok")
}

func TestAFetchGoesThroughTheUsersProxy(t *testing.T) {
	engine := docker(t)
	enginetest.Need(t, "node", "npm")
	r := startRegistry(t)
	// The registry itself speaks only TLS, so only the proxy can answer for this address.
	r.URL = "http://" + r.host()
	r.addNpmPackage(t)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.WriteString(w, r.files[request.URL.Path])
	}))
	defer proxy.Close()
	t.Setenv("http_proxy", proxy.URL)
	t.Setenv("no_proxy", "")
	t.Setenv("NO_PROXY", "")
	p := privateNodeProject(t, "npm@10.0.0", files{".npmrc": "@corp:registry=" + r.URL + "/\n"})
	perform(t, engine, sourceOf(t, p), Test, &Trust{}).wantGreen(t, "the answer is 42")
}

func TestAFetchThatRunsOthersCodeHoldsNoSecret(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("NPM_CONFIG_USERCONFIG", writeInHome(t, ".npmrc", "//registry.example/:_authToken="+registryToken))
	t.Setenv("NETRC", writeInHome(t, ".netrc", "machine example login dev password "+registryToken))
	t.Setenv("https_proxy", "http://dev:"+registryToken+"@proxy.example:3128")
	holdsToken := func(content files) bool {
		return strings.Contains(fmt.Sprintf("%s", privateFiles(environmentOf(t, inMemory(t, content), Trust{Credentials: true}))), registryToken)
	}
	if !holdsToken(files{"package.json": `{"dependencies": {"a": "1"}}`}) {
		t.Error("an ordinary fetch has no credentials")
	}
	for name, content := range map[string]files{
		"Gradle":                    {"gradlew": ""},
		"a git dependency":          {"package.json": `{"dependencies": {"a": "someone/a#main"}}`},
		"one that is further along": {"package.json": `{"dependencies": {"a": "1"}}`, "package-lock.json": `{"packages": {"b": {"resolved": "git+ssh://example/b"}}}`},
	} {
		if holdsToken(content) {
			t.Errorf("the fetch for %s has the token", name)
		}
	}
}

func privateFiles(env Environment) (all [][]byte) {
	for _, layer := range env.Layers {
		for _, content := range layer.Private {
			all = append(all, content)
		}
	}
	return all
}

func TestAGitDependencyThatNoLockfileShowsIsBuiltWithoutTheToken(t *testing.T) {
	engine := docker(t)
	enginetest.Need(t, "node", "npm")
	r := startRegistry(t)
	t.Setenv("NPM_CONFIG_USERCONFIG", writeInHome(t, ".npmrc", fmt.Sprintf("//%s/:_authToken=%s\n", r.host(), registryToken)))
	inner := projecttest.New(t, files{
		"package.json": `{"name": "inner", "version": "1.0.0", "scripts": {"prepare": "sh search.sh"}}`, "search.sh": searchForToken + "touch index.js\n",
	})
	inner.Git("update-server-info")
	open := httptest.NewServer(http.FileServer(http.Dir(inner.Dir)))
	defer open.Close()
	inner.Write("outer.tgz", tarball(t, "package/", files{
		"package.json": `{"name": "outer", "version": "1.0.0", "dependencies": {"inner": "git+` + open.URL + `/.git"}}`,
		"index.js":     "require('inner');\n",
	}))
	// Managers differ in whether they build it when told to run no scripts. Unbuilt, it must not count against the project.
	for _, manager := range []string{"npm@10.0.0", "yarn@1.22.22"} {
		p := projecttest.New(t, files{
			"package.json": `{"packageManager": "` + manager + `", "dependencies": {"outer": "` + open.URL + `/outer.tgz"}, "scripts": {"test": "node -r outer -e 0"}}`,
		})
		result := perform(t, engine, sourceOf(t, p), Test, &Trust{Credentials: true})
		if t.Logf("%s: green is %v", manager, result.green); !result.green {
			result.wantObstacle(t, "`inner` is missing or incomplete")
		}
	}
}
