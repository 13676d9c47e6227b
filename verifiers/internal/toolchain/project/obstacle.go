package project

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/testoutput"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/verdict"
)

// RedRun is the output of a run that failed. Its words alone prove little,
// since a failing test can print anything, so they are checked against facts.
type RedRun struct {
	Site
	output    string
	exitCode  int
	Sandboxed bool
}

// RedRun starts to explain the end of a run's output.
func (s Site) RedRun(output []byte, exitCode int, sandboxed bool) RedRun {
	return RedRun{s, redact.Plain(strings.ReplaceAll(string(output), "\r", "")), exitCode, sandboxed}
}

// Shows reports whether the output matches pattern, whoever printed it.
func (r RedRun) Shows(pattern string) bool {
	return regexp.MustCompile("(?m)" + pattern).MatchString(r.output)
}

// Matches returns the groups of each distinct match that the project's own code does not spell out.
func (r RedRun) Matches(pattern string) [][]string {
	var distinct [][]string
	for _, match := range regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(r.output, 200) {
		if len(distinct) < 20 && !slices.ContainsFunc(distinct, func(seen []string) bool { return seen[0] == match[0] }) {
			distinct = append(distinct, match)
		}
	}
	return lists.Filter(distinct, func(match []string) bool { return !r.spells(strings.TrimSpace(match[0])) })
}

// Names is Matches for a pattern of which each alternative has one group.
func (r RedRun) Names(pattern string) []string {
	return lists.Map(r.Matches(pattern), func(match []string) string { return strings.Join(match[1:], "") })
}

// Explain returns cause if a tool's message shows. The sentence may use the pattern's groups, as ${1}.
func (r RedRun) Explain(pattern string, cause *verdict.Cause) *verdict.Cause {
	found := r.Matches(pattern)
	if len(found) == 0 {
		return nil
	}
	sentence := cause.String()
	for i, group := range found[0] {
		sentence = strings.ReplaceAll(sentence, fmt.Sprintf("${%d}", i), strings.TrimSpace(group))
	}
	return cause.Code.Because("%s", sentence)
}

// spells reports whether the project's source files hold phrase.
func (r RedRun) spells(phrase string) bool {
	budget := 16 << 20
	for _, file := range r.Under(r.dir) {
		if r.Owner(file) == "" || strings.Contains(path.Base(file), "lock") {
			continue
		}
		if info, err := fs.Stat(r.FS, file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<20 {
			continue
		}
		data, _ := fs.ReadFile(r.FS, file)
		if bytes.Contains(bytes.ReplaceAll(data, []byte(`\`), nil), []byte(phrase)) {
			return true
		}
		if budget -= len(data) + 4096; budget < 0 {
			break
		}
	}
	return false
}

// NotFound returns the programs that a shell or make could not find.
func (r RedRun) NotFound() []string {
	programs := r.Names(`(?:^|\s)(?:\S*(?:` + strings.Join(append([]string{"sh", "env"}, r.All.Launchers...), "|") + `)|make(?:\[\d+\])?): ` +
		`(?:(?:line )?\d+: )?(?:exec: )?['‘]?([^\s:'’]+)['’]?: (?:(?:[Cc]ommand )?not found|No such file or directory)$` +
		`|command not found: (\S+)$|^"([^"]+)": executable file not found in \$PATH$|^'([^']+)' is not recognized as an internal or external command`)
	// A path is a file of the project's own, unless it leads into installed dependencies.
	installed := lists.Map(r.All.Lendable, func(folder string) string { return folder + "/" })
	return lists.Filter(programs, func(program string) bool { return !strings.Contains(program, "/") || words.Any(program, installed...) })
}

// MissingProgram explains a program that the scripts, or the tests themselves, could not start.
func (r RedRun) MissingProgram(scripts *Scripts) *verdict.Cause {
	for _, program := range r.NotFound() {
		scripted := scripts != nil && slices.Contains(scripts.Programs, program)
		if (scripted || r.exitCode == 127 || r.Shows(`\] Error 127$`)) && (r.Sandboxed || !hostpath.OnPath(program)) || r.isAbsentTool(program) {
			return r.Missing(program)
		}
	}
	for _, program := range r.Names(`exec: "([\w.+-]+)": executable file not found|spawn(?:Sync)? ([\w.+-]+) ENOENT` +
		`|FileNotFoundError: \[Errno 2\] No such file or directory: '([\w+-]+)'|Cannot run program "([\w.+-]+)"`) {
		if r.isAbsentTool(program) {
			return r.Missing(program)
		}
	}
	return nil
}

// isAbsentTool tells a real tool from a name that the project got wrong: the
// host has it and the container does not, or it is well known and missing.
func (r RedRun) isAbsentTool(program string) bool {
	const known = " aws bash cc chrome chromium clang cmake convert curl docker dot dotnet ffmpeg ffprobe g++ gcc gcloud gh git gpg helm jq kubectl" +
		" mongod mysql openssl pandoc perl php pkg-config podman protoc psql redis-server rsync ruby sqlite3 ssh terraform unzip wget zip zsh "
	if hostpath.OnPath(program) {
		return r.Sandboxed
	}
	return strings.Contains(known, " "+program+" ") || slices.Contains(r.All.WellKnown, program)
}

// Missing is the cause for a program or a library that is not there.
func (r RedRun) Missing(program string) *verdict.Cause {
	if strings.HasSuffix(program, `\r`) {
		return verdict.UnreadableFile.Because("a script asks for `%s`, since it has CRLF line ends; save it with LF, and say so in .gitattributes", program)
	}
	if r.Sandboxed {
		return verdict.MissingTool.Because("`%s` is not in the sandbox's image; declare it as a dependency, or set sandbox.image in .nuhuh.toml to one that has it", program)
	}
	return verdict.MissingTool.Because("`%s` is not installed; install it and run again", program)
}

// TooOld is the cause for a toolchain that is older than the project needs.
func (r RedRun) TooOld(needed, running string) *verdict.Cause {
	cure := "install that version"
	if r.Sandboxed {
		cure = "install that version, pull its image anew with `nuhuh prepare`, or set sandbox.image in .nuhuh.toml"
	}
	return verdict.ToolchainVersion.Because("the project needs %s but ran with %s; %s", needed, running, cure)
}

// StaleLockfile is the cause for a lockfile that cure would rewrite.
func StaleLockfile(lockfile, manifest, cure string) *verdict.Cause {
	return verdict.StaleLockfile.Because("%s no longer matches %s; run `%s` and commit the result", lockfile, manifest, cure)
}

// RegistryTrouble explains a download that failed. The pattern shows that a package manager is speaking, not a test.
func (r RedRun) RegistryTrouble(pattern string) *verdict.Cause {
	if !r.Shows(pattern) {
		return nil
	}
	return cmp.Or(
		r.Explain(`\bE40[13]\b|ENEEDAUTH|FETCH_40[13]|40[13] \(?(?:Unauthorized|Forbidden)|Invalid authentication|(?:got|status code|HTTP error| -) 40[13]\b|no token found for|terminal prompts disabled`,
			verdict.Registry.Because("the registry refused the download (${0}); check the credentials in your package manager's settings")),
		r.Explain(`SELF_SIGNED_CERT_IN_CHAIN|UNABLE_TO_(?:GET_ISSUER|VERIFY)\w+|signed by unknown authority|CERTIFICATE_VERIFY_FAILED|PKIX path building failed|UnknownIssuer|SSL certificate problem`,
			verdict.Registry.Because("the registry's certificate is not trusted (${0}); name your CA bundle in SSL_CERT_FILE")),
		r.Explain(`ENOTFOUND|EAI_AGAIN|ECONNREFUSED|E(?:SOCKET)?TIMEDOUT|ECONNRESET|ENETUNREACH|(?i:no such host|connection ?refused|network is unreachable|i/o timeout|could(?: not|n't) (?:resolve host|connect to server)|failure in name resolution|name or service not known)|UnknownHostException`,
			verdict.Registry.Because("the registry could not be reached (${0}); check the network and your proxy settings")),
	)
}

// Unbuilt names the dependency whose own build failed in a layer. Each alternative of pattern has one group, and the last match counts.
func (r RedRun) Unbuilt(pattern string) *verdict.Cause {
	found := regexp.MustCompile("(?m)"+pattern).FindAllStringSubmatch(r.output, -1)
	if len(found) == 0 {
		return nil
	}
	name := strings.Join(found[len(found)-1][1:], "")
	if site := testoutput.Site(r.output); site != "" {
		return verdict.NeedsInternet.Because("the dependency `%s` could not download from %s as it was built; use --no-sandbox", name, verdict.Output(site))
	}
	lack := "a compiler or a library"
	if named := r.Names(`fatal error: (\S+\.h): No such file|cannot find -l(\S+?):?\s|([\w-]+config)'?:? (?:not found|executable not found)|No such file or directory: '([\w-]+config)'`); len(named) > 0 {
		lack = "`" + named[0] + "`"
	}
	return verdict.MissingTool.Because("the dependency `%s` could not be built, perhaps for want of %s; install what it builds with (in sandbox.image, if the image is not this machine's), or use --no-sandbox", name, lack)
}

// MissingTool explains the want of any toolchain's tool, for a script that may have run one.
func (r RedRun) MissingTool() (cause *verdict.Cause) {
	for _, k := range r.Kinds {
		if k.MissingTool != nil && cause == nil {
			cause = k.MissingTool(r)
		}
	}
	return cause
}

// MissingSystemLibrary explains a C compiler's or linker's want of something that is not the project's own.
func (r RedRun) MissingSystemLibrary() *verdict.Cause {
	for _, name := range r.Names(`fatal error: (\S+): No such file or directory\n.*#\s*include <|cannot find -l(\S+?):?\s|Package '?(\S+?)'?,? (?:was not found in the pkg-config|required by .* not found)`) {
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		top, _, nested := strings.Cut(name, "/")
		if !slices.ContainsFunc(r.Files, func(file string) bool {
			return strings.Contains(path.Base(file), stem) || nested && strings.Contains("/"+file, "/"+top+"/")
		}) {
			return r.Missing(name)
		}
	}
	return nil
}
