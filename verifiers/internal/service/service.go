// Package service finds the servers that a project's tests need, in the user's settings, a workflow's job
// or a compose file, and the variables that tell the tests of them. It starts nothing.
package service

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/lists"
	"github.com/nuhuh-dev/nuhuh/internal/textfile"
	"github.com/nuhuh-dev/nuhuh/internal/words"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

// Files is one version of a repository.
type Files struct {
	// Names are sorted, and may have files that this version lacks. Read gives nil for those.
	Names []string
	Read  func(name string) []byte
}

func (f Files) has(name string) bool {
	_, isListed := slices.BinarySearch(f.Names, name)
	return isListed && f.Read(name) != nil
}

// Text returns a file in UTF-8, or "".
func (f Files) Text(name string) string {
	if !f.has(name) {
		return ""
	}
	return string(textfile.Decode(f.Read(name)))
}

// Declared is all that is taken of a service, whatever its source. It has no place for a mount, a privilege or a network.
type Declared struct {
	Name, Image string
	Aliases     []string
	Env         map[string]string
	// Ports are written as for Docker: "5432", "5433:5432", "127.0.0.1:5433:5432/tcp".
	Ports                       []string
	Entrypoint, Command, Health []string
	// Scripts maps names in the image's folder of first-start scripts to their content.
	Scripts map[string][]byte
}

// scriptsDir is where the official images of databases look for scripts at their first start.
const scriptsDir = "docker-entrypoint-initdb.d"

// Build makes services that can share one network.
func Build(declared []Declared) []sandbox.Service {
	users, taken := map[int]int{}, map[int]bool{}
	for _, d := range declared {
		users[d.port()]++
		for _, port := range portsOf(d.Ports) {
			taken[port.Own], taken[port.Published] = true, true
		}
	}
	// Above the ports that servers and tests choose, and below those that the kernel hands out.
	spare := 29000
	return lists.Map(declared, func(d Declared) sandbox.Service {
		if users[d.port()] < 2 || serverOf(d.Image).moveTo == nil {
			return d.build(0)
		}
		for spare++; taken[spare]; {
			spare++
		}
		return d.build(spare)
	})
}

// build moves the server to the port actual, if that is set.
func (d Declared) build(actual int) sandbox.Service {
	known, own := serverOf(d.Image), d.port()
	s := sandbox.Service{
		Name: hostName(cmp.Or(d.Name, repositoryOf(d.Image))), Image: images.Spec{Reference: d.Image, Configured: !isOnHub(d.Image)},
		Ports: portsOf(d.Ports), Entrypoint: d.Entrypoint, Command: d.Command, Health: d.Health, Initialises: known.initialises,
	}
	s.Aliases = lists.Map(d.Aliases, hostName)
	for _, name := range slices.Sorted(maps.Keys(d.Env)) {
		if value := d.Env[name]; strings.Contains(value, workflow.Unknown) && strings.Contains(name, "PASSWORD") || strings.HasSuffix(name, "PASSWORD_FILE") {
			s.Env = lists.AppendNew(s.Env, known.withoutPassword...)
		} else if !strings.Contains(name+value, workflow.Unknown) && variableName().MatchString(name) {
			s.Env = append(s.Env, name+"="+value)
		}
	}
	s.Awaited = lists.Map(s.Ports, func(port sandbox.Port) int { return port.Own })
	if slices.Contains(s.Awaited, own) || s.Awaited == nil && own != 0 {
		s.Awaited = []int{own}
	} else if own != 0 {
		s.Awaited = append(s.Awaited, own)
	}
	if actual != 0 {
		s.Ports, s.Awaited = append(s.Ports, sandbox.Port{Own: own}), []int{actual}
		for i := range s.Ports {
			if s.Ports[i].Own == own {
				s.Ports[i].Actual = actual
			}
		}
		known.moveTo(&s, strconv.Itoa(actual))
	}
	if known.health != nil {
		s.Health = known.health(cmp.Or(actual, own))
	}
	if stands := standInFor(d.Image); stands != nil && d.Entrypoint == nil {
		s.Image.Configured, s.Image.Host, s.StandIn = false, stands.locate, []string{"/bin/sh", "-c", stands.script, "nuhuh"}
	}
	for name, content := range d.Scripts {
		if s.Files == nil {
			s.Files = map[string][]byte{}
		}
		s.Files[scriptsDir+"/"+name] = content
	}
	return s
}

// port returns where a known server listens, or 0.
func (d Declared) port() int {
	known := serverOf(d.Image)
	given := d.Env[known.portVariable]
	if option := portOption().FindStringSubmatch(strings.Join(d.Command, " ")); option != nil && known.moveTo != nil {
		given = option[1]
	}
	return cmp.Or(portNumber(given), known.port)
}

var (
	portOption   = words.Pattern(`(?:^| )(?:--port[ =]|-[pP] ?|-c port=)(\d+)\b`)
	variableName = words.Pattern(`^\w[\w.-]*$`)
	notInNames   = words.Pattern(`[^\w.-]+`)
)

func hostName(name string) string { return notInNames().ReplaceAllString(name, "-") }

func portNumber(text string) int {
	number, _ := strconv.ParseUint(strings.TrimSpace(text), 10, 16)
	if number == 0xffff { // also what a number out of range gives
		return 0
	}
	return int(number)
}

// portsOf passes over what is not TCP. A published port that is not given, or is a range for one port, is the server's own.
func portsOf(written []string) (ports []sandbox.Port) {
	const longestRange = 32
	for _, text := range written {
		text, protocol, _ := strings.Cut(text, "/")
		parts := append([]string{""}, strings.Split(text, ":")...)
		first, last, _ := strings.Cut(parts[len(parts)-1], "-")
		published, _, _ := strings.Cut(parts[len(parts)-2], "-")
		own, outer := portNumber(first), portNumber(published)
		for i := 0; own != 0 && cmp.Or(protocol, "tcp") == "tcp" && i <= min(max(portNumber(last)-own, 0), longestRange); i++ {
			ports = lists.AppendNew(ports, sandbox.Port{Own: own + i, Published: outer + i*min(outer, 1)})
		}
	}
	return ports
}
