package node

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/toolchain/project"
)

func read(r *project.Scripts, dir, program string, args []string) bool {
	rest := project.Operands(args[1:])
	switch program {
	case "npm", "pnpm", "yarn", "bun":
		readManager(r, dir, program, args[1:])
	case "npm-run-all", "npm-run-all2", "run-s", "run-p":
		addScripts(r, dir, rest...)
	case "turbo", "nx", "lerna", "wsrun", "lage", "rush", "moon":
		addMemberScripts(r, dir, rest...)
	case "concurrently":
		for _, line := range rest {
			if script, short := strings.CutPrefix(line, "npm:"); short {
				addScripts(r, dir, script)
			} else if strings.Contains(line, " ") {
				r.AddLine(dir, line)
			}
		}
	case "node":
		switch {
		case len(rest) > 0 && slices.Contains(args, "--run"):
			addScripts(r, dir, rest[0])
		case len(rest) > 0 && strings.Contains(rest[0], "node_modules/"):
			r.AddTool(strings.TrimSuffix(project.ProgramName(rest[0]), ".js"))
		default:
			return false
		}
	default:
		return false
	}
	return true
}

// readManager reads a call of npm, pnpm, yarn or bun.
func readManager(r *project.Scripts, dir, manager string, args []string) {
	members := false
	var words []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		option, value, joined := strings.Cut(args[i], "=")
		movesDir := slices.Contains([]string{"--prefix", "--cwd", "--dir", "-C"}, option)
		picksMembers := slices.Contains([]string{"--filter", "-F", "--workspace", "-w", "workspace"}, option)
		if (movesDir || picksMembers) && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case movesDir:
			dir = path.Join(dir, value)
		case picksMembers, slices.Contains([]string{"--workspaces", "-ws", "--ws", "--recursive", "-r", "workspaces", "foreach"}, option):
			members = true
		case option == "exec", option == "dlx", option == "x":
			r.AddCall(dir, project.Wrapped(args[i+1:]))
			return
		default:
			words = append(words, args[i])
		}
	}
	words = project.Wrapped(words)
	explicit := len(words) > 0 && (words[0] == "run" || words[0] == "run-script")
	if explicit {
		words = project.Wrapped(words[1:])
	}
	switch {
	case len(words) == 0:
	case members:
		addMemberScripts(r, dir, words[0])
	case manager == "bun" && !explicit && (words[0] == "test" || words[0] == "build"):
		r.AddTool("bun")
	case packageJSON(r.Checkout, dir).Sub("scripts")[words[0]] != nil:
		addScripts(r, dir, words[0])
	case manager != "npm" && !slices.Contains([]string{"install", "test"}, words[0]):
		r.AddCall(dir, words)
	}
}

// addScripts reads the scripts that match names or patterns such as "lint:*", with their hooks.
func addScripts(r *project.Scripts, dir string, patterns ...string) {
	scripts := packageJSON(r.Checkout, dir).Sub("scripts")
	for _, pattern := range patterns {
		for _, name := range scripts.Keys() {
			if matched, _ := doublestar.Match(pattern, name); matched && r.Once("script "+dir+" "+name) {
				for _, hook := range []string{"pre" + name, name, "post" + name} {
					line, _ := scripts[hook].(string)
					r.AddLine(dir, line)
				}
			}
		}
	}
}

func addMemberScripts(r *project.Scripts, dir string, names ...string) {
	r.FansOut = true
	for _, name := range lists.Filter(names, func(name string) bool { return r.Once("members " + dir + " " + name) }) {
		for _, member := range membersOf(r.Checkout, dir) {
			addScripts(r, member, name)
		}
	}
}

// delegate returns the package's script for check if s's tools are all that it runs, as in
// "test": "go test -tags unit ./...". The script still wins, but that project runs it, in its own image.
func delegate(s project.Site, check project.Check) string {
	if delegatedTo(s.Checkout, s.Dir(), check) != s.Toolchain() {
		return ""
	}
	return packageJSON(s.Checkout, s.Dir()).Sub("scripts").Text(scriptFor(s.Checkout, s.Dir(), check))
}

// delegatedTo names the toolchain in dir that delegate gives the script to, or "".
func delegatedTo(c *project.Checkout, dir string, check project.Check) string {
	name := scriptFor(c, dir, check)
	if name == "" {
		return ""
	}
	r, scripts := readScript(c, dir, name), packageJSON(c, dir).Sub("scripts")
	if r.Uses(programs()) || len(r.Tools) == 0 || scripts["pre"+name] != nil || scripts["post"+name] != nil {
		return ""
	}
	for _, k := range c.Kinds {
		foreign := func(tool string) bool { return !slices.Contains(k.Programs, strings.Fields(tool)[0]) }
		if k.Name != kindName && !slices.ContainsFunc(r.Tools, foreign) &&
			slices.ContainsFunc(k.Find(c, dir), func(other project.Project) bool { return other.Dir() == dir }) {
			return k.Name
		}
	}
	return ""
}

func freshen(d *project.Draft) {
	d.Set("TURBO_FORCE=true", "NX_SKIP_NX_CACHE=true", "NX_DAEMON=false", "WIREIT_CACHE=none")
	if d.ByUser {
		return
	}
	// Package managers would install what is missing.
	d.Set("npm_config_yes=false", "npm_config_update_notifier=false", "pnpm_config_verify_deps_before_run=false", "COREPACK_ENABLE_NETWORK=0", "COREPACK_ENABLE_AUTO_PIN=0")
	if slices.Contains(d.Scripts.Programs, "pnpm") {
		d.Set("npm_config_verify_deps_before_run=false", "npm_config_manage_package_manager_versions=false")
	}
}
