package service

import (
	"context"
	_ "embed" // the entrypoints
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nuhuh-dev/nuhuh/images"
	"github.com/nuhuh-dev/nuhuh/internal/hostpath"
)

//go:embed postgres.sh
var postgresScript string

const redisScript = `case ${1-} in redis-server) shift ;; -* | '') ;; *) exec "$@" ;; esac
cd /sandbox/cache && exec redis-server "$@" --protected-mode no`

// standIn is a server of this machine that can run in place of an official image. Only its programs are used, never its data or settings.
type standIn struct {
	program string
	// elsewhere are globs for where distributions keep it off PATH.
	elsewhere []string
	// script does what the image's entrypoint would.
	script string
}

func standInFor(image string) *standIn {
	name := repositoryOf(image)
	if strings.Contains(name, "/library/") { // a mirror's copy
		name = path.Base(name)
	}
	switch name {
	case "postgres":
		return &standIn{"postgres", []string{"/usr/lib/postgresql/*/bin/postgres", "/usr/pgsql-*/bin/postgres"}, postgresScript}
	case "redis":
		return &standIn{"redis-server", nil, redisScript}
	}
	return nil
}

// locate runs nothing.
func (s *standIn) locate(context.Context) (images.HostToolchain, error) {
	program, err := exec.LookPath(s.program)
	for _, glob := range s.elsewhere {
		if found, _ := filepath.Glob(glob); err != nil && found != nil {
			program, err = slices.MaxFunc(found, func(a, b string) int { return versionIn(a) - versionIn(b) }), nil
		}
	}
	var info os.FileInfo
	if err == nil {
		info, err = os.Stat(program)
	}
	if err != nil {
		return images.HostToolchain{}, fmt.Errorf("%s is not installed", s.program)
	}
	// Its fellow programs lie beside the real file.
	bin := filepath.Dir(hostpath.Resolved(program))
	found := images.HostToolchain{Path: []string{bin}, Version: fmt.Sprint(bin, info.Size(), info.ModTime().Unix())}
	if !hostpath.Contains("/usr", bin) && bin != "/bin" {
		found.Folders = []string{filepath.Dir(bin)}
	}
	return found, nil
}

func versionIn(program string) int {
	number, _ := strconv.Atoi(strings.TrimFunc(program, func(c rune) bool { return c < '0' || c > '9' }))
	return number
}
