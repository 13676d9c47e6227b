package toolchain

import (
	"path"
	"slices"
	"strings"
)

// packageManager reads a call of npm, pnpm, yarn or bun.
func (r *scriptReader) packageManager(dir, manager string, args []string) {
	members := false
	var words []string
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		option, value, joined := strings.Cut(args[i], "=")
		takeValue := func() {
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
		}
		switch option {
		case "--prefix", "--cwd", "--dir", "-C":
			takeValue()
			dir = path.Join(dir, value)
		case "--filter", "-F", "--workspace", "-w", "workspace":
			takeValue()
			members = true
		case "--workspaces", "-ws", "--ws", "--recursive", "-r", "workspaces", "foreach":
			members = true
		case "exec", "dlx", "x":
			r.call(dir, wrapped(args[i+1:]))
			return
		default:
			words = append(words, args[i])
		}
	}
	words = wrapped(words)
	explicit := len(words) > 0 && (words[0] == "run" || words[0] == "run-script")
	if explicit {
		words = wrapped(words[1:])
	}
	switch {
	case len(words) == 0:
	case members:
		r.fansOut = true
		r.memberScripts(dir, words[0])
	case manager == "bun" && !explicit && (words[0] == "test" || words[0] == "build"):
		r.tool(dir, "bun", append([]string{"bun"}, words...))
	case r.c != nil && r.c.nodePackage(dir).sub("scripts")[words[0]] != nil:
		r.packageScripts(dir, words[0])
	case manager != "npm" && r.c != nil && !slices.Contains([]string{"install", "test"}, words[0]):
		r.call(dir, words)
	}
}

// packageScripts reads the scripts that match a name or a pattern such as "lint:*", with their hooks.
func (r *scriptReader) packageScripts(dir, pattern string) {
	if !r.once("script " + dir + " " + pattern) {
		return
	}
	scripts := r.c.nodePackage(dir).sub("scripts")
	for _, name := range scripts.keys() {
		if matched, _ := path.Match(pattern, name); matched {
			for _, hook := range []string{"pre" + name, name, "post" + name} {
				if line, ok := scripts[hook].(string); ok {
					r.read(dir, line)
				}
			}
		}
	}
}

func (r *scriptReader) memberScripts(dir, script string) {
	if r.once("members " + dir + " " + script) {
		for _, member := range r.c.nodeMembers(dir) {
			r.packageScripts(member, script)
		}
	}
}

// handedTo names the toolchain in the same folder whose tools are all that the
// package's script for check runs, as in "test": "go test -tags unit ./...".
// The script still wins, but that project runs it, in its own image.
func (p nodeProject) handedTo(check Check) string {
	name := p.c.scriptFor(p.dir, check)
	if name == "" {
		return ""
	}
	r := p.c.readScript(p.dir, name)
	scripts := p.c.nodePackage(p.dir).sub("scripts")
	if r.uses(nodeKind()) || len(r.tools) == 0 || scripts["pre"+name] != nil || scripts["post"+name] != nil {
		return ""
	}
	for _, k := range p.c.kinds {
		foreign := func(tool string) bool { return !slices.Contains(k.programs, strings.Fields(tool)[0]) }
		if k.name != nodeName && !slices.ContainsFunc(r.tools, foreign) &&
			slices.ContainsFunc(k.find(p.c, p.dir), func(other project) bool { return other.Dir() == p.dir }) {
			return k.name
		}
	}
	return ""
}

// handedScript returns the script that a package.json in the project's folder hands to toolchain.
func (s site) handedScript(toolchain string, check Check, sandboxed bool) (Command, bool) {
	if (nodeProject{s, s.dir}).handedTo(check) != toolchain {
		return Command{}, false
	}
	name := s.c.scriptFor(s.dir, check)
	line := s.c.nodePackage(s.dir).sub("scripts").text(name)
	return s.scripted(s.c.readScript(s.dir, name), sandboxed, line, shellArgs(line, sandboxed)...), true
}
