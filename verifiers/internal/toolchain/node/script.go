package node

import (
	"cmp"
	"maps"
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
			} else if strings.ContainsAny(line, " /") {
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

// runner stands for whichever manager a package has.
func runner() *project.Runner {
	return &project.Runner{
		Name: "npm", Files: []string{"package.json"}, OfPackage: true, Lookup: script,
		InImage: func(k project.Kind) bool { return k.Name == kindName },
		Start: func(c *project.Checkout, t project.Task) (typed, args []string) {
			m := find(c, t.Home)[0].(nodeProject).manager()
			if typed = m.run(t.Name); m.name == "bun" {
				return typed, slices.Insert(m.run(t.Name), 1, "--no-install")
			}
			return typed, typed
		},
	}
}

func script(c *project.Checkout, dir, name string) (t project.Task, err error) {
	file := path.Join(dir, "package.json")
	table, err := c.Manifest(file)
	line, defined := table.Sub("scripts")[name].(string)
	if !defined {
		return t, err
	}
	t.Name, t.File, t.Needs, t.After = name, file, []string{"pre" + name}, []string{"post" + name}
	undefined := func(hook string) bool { return table.Sub("scripts")[hook] == nil }
	t.Needs, t.After = slices.DeleteFunc(t.Needs, undefined), slices.DeleteFunc(t.After, undefined)
	t.Path = lists.Map(project.Upward(dir), func(above string) string { return path.Join(above, "node_modules/.bin") })
	slices.Reverse(t.Path)
	t.Inexact = strings.Contains(line, "npm_")
	t.AddLine(line, false)
	return t, nil
}

// readManager reads a call of npm, pnpm, yarn or bun.
func readManager(r *project.Scripts, dir, manager string, args []string) {
	members := false
	var words, filters []string
	for i := 0; i < len(args); i++ {
		option, value, joined := strings.Cut(args[i], "=")
		atRoot := manager == "pnpm" && (option == "-w" || option == "--workspace-root")
		movesDir := slices.Contains([]string{"--prefix", "--cwd", "--dir", "-C"}, option)
		picksMembers := !atRoot && slices.Contains([]string{"--filter", "-F", "--workspace", "-w", "workspace"}, option)
		if (movesDir || picksMembers) && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case atRoot:
		case option == "--":
			words, i = append(words, args[i+1:]...), len(args)
		case movesDir:
			dir = r.Enter(dir, value)
		case picksMembers:
			members, filters = true, append(filters, value)
		case slices.Contains([]string{"--workspaces", "-ws", "--ws", "--recursive", "-r", "workspaces", "foreach"}, option):
			members = true
		case (option == "exec" || option == "dlx" || option == "x") && project.Operands(words) == nil:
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
	case !explicit && slices.Contains([]string{"install", "i", "publish", "deploy"}, words[0]), !explicit && manager == "npm" && words[0] != "test":
	case members:
		r.FansOut = true
		for _, member := range filtered(r.Checkout, dir, filters) {
			addScript(r, member, words[0], words[1:])
		}
	case manager == "bun" && !explicit && (words[0] == "test" || words[0] == "build"):
		r.AddTool("bun")
	case packageJSON(r.Checkout, dir).Sub("scripts")[words[0]] != nil, manager == "npm", words[0] == "test":
		addScript(r, dir, words[0], words[1:])
	case manager == "bun" && path.Ext(words[0]) != "":
		r.AddTool("bun")
	default:
		r.AddCall(dir, words)
	}
}

// filtered returns the members that filters pick by name or folder, or all where one picks in another way.
func filtered(c *project.Checkout, dir string, filters []string) (picked []string) {
	members := membersOf(c, dir)
	for _, filter := range filters {
		found := lists.Filter(members, func(member string) bool {
			name := packageJSON(c, member).Text("name")
			return slices.ContainsFunc([]string{name, path.Base(name), project.Relative(dir, member)}, func(known string) bool { return project.MatchesGlobs([]string{filter}, known) })
		})
		if picked = lists.AppendNew(picked, found...); found == nil {
			return members
		}
	}
	if filters == nil {
		return members
	}
	return picked
}

func addScript(r *project.Scripts, dir, name string, extra []string) {
	t, err := r.Task(lists.Find(r.All.Runners, func(runner *project.Runner) bool { return runner.OfPackage }), dir, name)
	if r.Broken = cmp.Or(r.Broken, err); t.File != "" {
		r.AddTask(t, extra)
	}
}

// addScripts reads the scripts that match names or patterns such as "lint:*", with their hooks.
func addScripts(r *project.Scripts, dir string, patterns ...string) {
	for _, pattern := range patterns {
		pattern, _, _ = strings.Cut(pattern, " ")
		for _, name := range packageJSON(r.Checkout, dir).Sub("scripts").Keys() {
			if matched, _ := doublestar.Match(pattern, name); matched {
				addScript(r, dir, name, nil)
			}
		}
	}
}

// addMemberScripts reads the members' scripts of names, and those that Turborepo or Nx would run before them.
func addMemberScripts(r *project.Scripts, dir string, names ...string) {
	r.FansOut = true
	defer r.Descend()()
	graph := r.Settings(dir, "turbo.json").Merged("pipeline", "tasks")
	maps.Copy(graph, r.Settings(dir, "nx.json").Sub("targetDefaults"))
	for i := 0; i < len(names); i++ {
		for _, need := range project.AsTable(graph[names[i]]).Texts("dependsOn") {
			names = lists.AppendNew(slices.Clip(names), need[strings.LastIndexAny(need, "^#")+1:])
		}
		for _, member := range membersOf(r.Checkout, dir) {
			addScripts(r, member, names[i])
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
