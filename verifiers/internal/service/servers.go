package service

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/nuhuh-dev/nuhuh/sandbox"
)

// server is what is known of a kind of server. The zero server is one that is not known.
type server struct {
	// names are the last parts of its images' names.
	names string
	port  int
	// portVariable, if set, gives it another port, and so does moveTo.
	portVariable string
	moveTo       func(s *sandbox.Service, port string)
	// health, if set, replaces the project's check, which may not hold in a shared network or for a stand-in.
	health      func(port int) []string
	initialises bool
	// withoutPassword lets it start where its password is a secret.
	withoutPassword []string
}

func servers() []server {
	listening := func(int) []string { return nil }
	byVariables := func(names ...string) func(*sandbox.Service, string) {
		return func(s *sandbox.Service, port string) {
			for _, name := range names {
				s.Env = append(s.Env, name+"="+port)
			}
		}
	}
	// An official image takes a command that begins with an option for the server's options.
	byOption := func(s *sandbox.Service, port string) { s.Command = append(slices.Clip(s.Command), "--port", port) }
	return []server{
		{
			names: "postgres postgresql postgis pgvector timescaledb timescaledb-ha paradedb", port: 5432, initialises: true,
			portVariable: "PGPORT", moveTo: byVariables("PGPORT", "POSTGRESQL_PORT_NUMBER"), withoutPassword: []string{"POSTGRES_HOST_AUTH_METHOD=trust"},
			// It listens a moment before it takes clients.
			health: func(port int) []string {
				return []string{"/bin/sh", "-c", fmt.Sprintf(`! command -v pg_isready || pg_isready -h 127.0.0.1 -p %d -U "${POSTGRES_USER:-postgres}" -d postgres`, port)}
			},
		},
		{
			names: "mysql mariadb mysql-server percona percona-server", port: 3306, initialises: true,
			portVariable: "MYSQL_TCP_PORT", moveTo: byVariables("MYSQL_TCP_PORT"), withoutPassword: []string{"MYSQL_ALLOW_EMPTY_PASSWORD=yes"},
			// It listens before it is up, and hangs if it is stopped then. Its greeting needs no account, so no refusal gets into its log.
			health: func(port int) []string {
				return []string{"/bin/sh", "-c", fmt.Sprintf(`if command -v bash; then bash -c 'read -rn 1 </dev/tcp/127.0.0.1/%d'; else ! command -v nc || nc 127.0.0.1 %[1]d; fi`, port)}
			},
		},
		{names: "redis valkey", port: 6379, moveTo: byOption, health: listening},
		{names: "redis-stack redis-stack-server keydb dragonfly", port: 6379},
		{names: "mongo mongodb mongodb-community-server", port: 27017, moveTo: byOption, initialises: true},
		{names: "rabbitmq", port: 5672},
		{names: "minio", port: 9000, health: listening},
		{names: "memcached", port: 11211},
		{names: "nats", port: 4222},
		{names: "elasticsearch opensearch", port: 9200},
		{names: "clickhouse clickhouse-server", port: 8123},
		{names: "meilisearch", port: 7700},
		{names: "mailpit mailhog", port: 1025},
	}
}

func serverOf(image string) server {
	for _, s := range servers() {
		if slices.Contains(strings.Fields(s.names), path.Base(repositoryOf(image))) {
			return s
		}
	}
	return server{}
}

// repositoryOf drops an image's tag and digest, and what names Docker Hub's official images.
func repositoryOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	if at := strings.LastIndex(name, ":"); at > strings.LastIndex(name, "/") {
		name = name[:at]
	}
	return strings.TrimPrefix(strings.TrimPrefix(name, "docker.io/"), "library/")
}

// isOnHub reports whether a mirror of Docker Hub can have the image.
func isOnHub(image string) bool {
	first, _, hasMore := strings.Cut(repositoryOf(image), "/")
	return !hasMore || !strings.ContainsAny(first, ".:") && first != "localhost"
}
