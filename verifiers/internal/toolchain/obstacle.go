package toolchain

import (
	"bytes"
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// redRun is the output of a run that failed. Its words alone prove little,
// since a failing test can print anything, so they are checked against facts.
type redRun struct {
	site
	output    string
	exitCode  int
	sandboxed bool
}

func (s site) redRun(output []byte, exitCode int, sandboxed bool) redRun {
	plain := regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]|\r`).ReplaceAll(output, nil)
	return redRun{s, string(plain), exitCode, sandboxed}
}

// sign is a tool's message and what it means. The sentence may use the pattern's groups, as ${1}.
type sign struct {
	pattern string
	cause   *verdict.Cause
}

func (r redRun) shows(pattern string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(r.output)
}

// matches returns the groups of each distinct match that the project's own code does not spell out.
func (r redRun) matches(pattern string) [][]string {
	var found [][]string
	var seen []string
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(r.output, 200) {
		if len(seen) < 20 && !slices.Contains(seen, match[0]) {
			if seen = append(seen, match[0]); !r.spells(strings.TrimSpace(match[0])) {
				found = append(found, match)
			}
		}
	}
	return found
}

// explain returns the sentence of the first sign that shows.
func (r redRun) explain(signs ...sign) *verdict.Cause {
	for _, s := range signs {
		if found := r.matches(s.pattern); len(found) > 0 {
			sentence := s.cause.String()
			for i, group := range found[0] {
				sentence = strings.ReplaceAll(sentence, fmt.Sprintf("${%d}", i), strings.TrimSpace(group))
			}
			return s.cause.Code.Because("%s", sentence)
		}
	}
	return nil
}

// spells reports whether the project's source files hold phrase.
func (r redRun) spells(phrase string) bool {
	budget := 16 << 20
	for _, file := range r.c.under(r.dir) {
		if r.c.ownerOf(file) == "" || strings.Contains(path.Base(file), "lock") {
			continue
		}
		if info, err := fs.Stat(r.c.FS, file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			continue
		}
		data, _ := fs.ReadFile(r.c.FS, file)
		if bytes.Contains(bytes.ReplaceAll(data, []byte(`\`), nil), []byte(phrase)) {
			return true
		}
		if budget -= len(data) + 4096; budget < 0 {
			break
		}
	}
	return false
}

// notFound returns the programs that a shell or make could not find.
func (r redRun) notFound() []string {
	var programs []string
	for _, match := range r.matches(`(?:^|\s)(?:\S*sh|make(?:\[\d+\])?|\S*env|\S*gradlew): (?:(?:line )?\d+: )?(?:exec: )?['‘]?([^\s:'’]+)['’]?: (?:(?:[Cc]ommand )?not found|No such file or directory)$` +
		`|command not found: (\S+)$|^'([^']+)' is not recognized as an internal or external command`) {
		// A path is a file of the project's own, unless it leads into installed dependencies.
		program := strings.Join(match[1:], "")
		if !strings.Contains(program, "/") || strings.Contains(program, "node_modules/") || strings.Contains(program, "venv/") {
			programs = appendNew(programs, program)
		}
	}
	return programs
}

// missingProgram explains a program that the scripts, or the tests themselves, could not start.
func (r redRun) missingProgram(scripts *scriptReader) *verdict.Cause {
	for _, program := range r.notFound() {
		scripted := scripts != nil && slices.Contains(scripts.programs, program)
		if (scripted || r.exitCode == 127 || r.shows(`\] Error 127$`)) && (r.sandboxed || !onPath(program)) || r.isAbsentTool(program) {
			return r.wantOf(program)
		}
	}
	for _, match := range r.matches(`exec: "([\w.+-]+)": executable file not found|spawn(?:Sync)? ([\w.+-]+) ENOENT` +
		`|FileNotFoundError: \[Errno 2\] No such file or directory: '([\w+-]+)'|Cannot run program "([\w.+-]+)"`) {
		if program := strings.Join(match[1:], ""); r.isAbsentTool(program) {
			return r.wantOf(program)
		}
	}
	return nil
}

// isAbsentTool tells a real tool from a name that the project got wrong: the
// host has it and the container does not, or it is well known and missing.
func (r redRun) isAbsentTool(program string) bool {
	const known = " aws bash bun cargo cc chrome chromium clang cmake convert curl deno docker dot dotnet ffmpeg ffprobe g++ gcc gcloud gh git go gpg" +
		" helm java jq kubectl make mongod mvn mysql node npm openssl pandoc perl php pkg-config pnpm podman poetry protoc psql python python3" +
		" redis-server rsync ruby rustc sqlite3 ssh terraform unzip uv wget yarn zip zsh "
	if onPath(program) {
		return r.sandboxed
	}
	return strings.Contains(known, " "+program+" ")
}

func (r redRun) wantOf(program string) *verdict.Cause {
	if strings.HasSuffix(program, `\r`) {
		return verdict.UnreadableFile.Because("a script asks for `%s`, since it has CRLF line ends; save it with LF, and say so in .gitattributes", program)
	}
	if r.sandboxed {
		return verdict.MissingTool.Because("`%s` is not in the sandbox's image; declare it as a dependency, or set sandbox.image in .nuhuh.toml to one that has it", program)
	}
	return verdict.MissingTool.Because("`%s` is not installed; install it and run again", program)
}

func onPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// tooOld is the sentence for a toolchain that is older than the project needs.
func (r redRun) tooOld(needed, running string) *verdict.Cause {
	cure := "install that version"
	if r.sandboxed {
		cure = "install that version, let nuhuh pull its image, or set sandbox.image in .nuhuh.toml"
	}
	return verdict.ToolchainVersion.Because("the project needs %s but ran with %s; %s", needed, running, cure)
}

func outOfStep(lockfile, manifest, cure string) *verdict.Cause {
	return verdict.StaleLockfile.Because("%s no longer matches %s; run `%s` and commit the result", lockfile, manifest, cure)
}

// registryTrouble explains a download that failed. Callers first make sure that a package manager is speaking, not a test.
func (r redRun) registryTrouble() *verdict.Cause {
	return r.explain(
		sign{`\bE40[13]\b|ENEEDAUTH|FETCH_40[13]|40[13] \(?(?:Unauthorized|Forbidden)|Invalid authentication|(?:got|status code|HTTP error| -) 40[13]\b|no token found for|terminal prompts disabled`,
			verdict.Registry.Because("the registry refused the download (${0}); check the credentials in your package manager's settings")},
		sign{`SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(?:GET_ISSUER|VERIFY)\w+|signed by unknown authority|CERTIFICATE_VERIFY_FAILED|PKIX path building failed|UnknownIssuer|SSL certificate problem`,
			verdict.Registry.Because("the registry's certificate is not trusted (${0}); name your CA bundle in SSL_CERT_FILE")},
		sign{`ENOTFOUND|EAI_AGAIN|ECONNREFUSED|E(?:SOCKET)?TIMEDOUT|ECONNRESET|ENETUNREACH|(?i:no such host|connection ?refused|network is unreachable|i/o timeout|could(?: not|n't) (?:resolve host|connect to server)|failure in name resolution|name or service not known)|UnknownHostException`,
			verdict.Registry.Because("the registry could not be reached (${0}); check the network and your proxy settings")},
	)
}

// firstOf returns the first explanation that there is.
func firstOf(explanations ...func() *verdict.Cause) *verdict.Cause {
	for _, explanation := range explanations {
		if cause := explanation(); cause != nil {
			return cause
		}
	}
	return nil
}
