package toolchain

import (
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// command runs args in the project's folder. line is how a person would type it.
func (s site) command(line string, args ...string) Command {
	return Command{Step: sandbox.Step{Args: args, Dir: s.dir}, Line: line, Tools: ToolsIn(line)}
}

// scripted is command for a script of the project's, which may run anything.
func (s site) scripted(r *scriptReader, sandboxed bool, line string, args ...string) Command {
	// Task runners would replay an earlier result, and package managers would install what is missing.
	env := []string{
		"TURBO_FORCE=true", "NX_SKIP_NX_CACHE=true", "NX_DAEMON=false", "WIREIT_CACHE=none",
		"npm_config_yes=false", "npm_config_update_notifier=false", "pnpm_config_verify_deps_before_run=false",
		"COREPACK_ENABLE_NETWORK=0", "COREPACK_ENABLE_AUTO_PIN=0", "UV_NO_SYNC=1",
	}
	if slices.Contains(r.programs, "pnpm") {
		env = append(env, "npm_config_verify_deps_before_run=false", "npm_config_manage_package_manager_versions=false")
	}
	// A script that cannot be followed to its end may still reach go test.
	if slices.Contains(r.tools, "go test") || s.c.nearest(s.dir, "go.mod", "go.work") != "" {
		flags := "-count=1"
		if !sandboxed {
			flags = strings.TrimSpace(goSettings()("GOFLAGS") + " " + flags)
		}
		env = append(env, "GOFLAGS="+flags)
	}
	return Command{Step: sandbox.Step{Args: args, Dir: s.dir, Env: env}, Line: line, Tools: r.tools}
}

func (s site) Configured(_ Check, line, dir string, sandboxed bool) Command {
	return site{s.c, dir}.command(line, shellArgs(line, sandboxed)...)
}

// onWindows reports whether a step will run on Windows. Containers are always Linux.
func onWindows(sandboxed bool) bool { return !sandboxed && hostOS == "windows" }

var hostOS = runtime.GOOS

func shellArgs(line string, sandboxed bool) []string {
	if onWindows(sandboxed) {
		return []string{"cmd", "/d", "/s", "/c", line}
	}
	return []string{"sh", "-c", line}
}

// located returns the path at which a step finds a file of the tree.
func (c *checkout) located(name string, sandboxed bool) string {
	if sandboxed {
		return path.Join(sandbox.WorkDir, name)
	}
	return c.absolute(name)
}
