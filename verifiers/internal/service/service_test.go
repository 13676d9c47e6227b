package service

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/verifiers/internal/workflow"
)

func filesOf(content map[string]string) Files {
	return Files{Names: slices.Sorted(maps.Keys(content)), Read: func(name string) []byte { return []byte(content[name]) }}
}

// describe gives a line for each service, as the sandbox gets it.
func describe(declared []Declared) string {
	var lines []string
	for _, s := range Build(declared) {
		line := fmt.Sprint(append([]string{s.Name}, s.Aliases...), " ", s.Image.Reference, " ", s.Ports, " awaits ", s.Awaited)
		for _, part := range [][]string{s.Env, s.Entrypoint, s.Command, slices.Sorted(maps.Keys(s.Files))} {
			if len(part) > 0 {
				line += " " + strings.Join(part, "|")
			}
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestComposeGivesItsKnownServersAndNothingElse(t *testing.T) {
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"what is built, unknown, a client or behind a profile is left out": {map[string]string{"docker-compose.yml": `services:
  web: {build: ., ports: ["80:80"]}
  own: {image: "postgres:16", build: db}
  proxy: {image: "traefik:3"}
  seed: {image: "postgres:16", command: psql -h db -f /seed.sql}
  search: {image: "elasticsearch:8", profiles: [full]}
  cache:
    image: docker.io/library/redis:7-alpine
    command: redis-server --requirepass 'a b'
    privileged: true
    network_mode: host
    volumes: ["/:/host", "/var/run/docker.sock:/var/run/docker.sock"]
`}, "[cache] docker.io/library/redis:7-alpine [] awaits [6379] redis-server|--requirepass|a b"},

		"an override adds to the main file": {map[string]string{
			"compose.yaml":          "services:\n  db:\n    image: postgres:16\n    container_name: shop_db\n    environment: [POSTGRES_DB=shop, POSTGRES_USER=a]\n",
			"compose.override.yaml": "services:\n  db:\n    environment: {POSTGRES_USER: b}\n    ports: [{target: 5432, published: 5433}, '53:53/udp']\n",
		}, "[db shop_db] postgres:16 [{5432 5433 0}] awaits [5432] POSTGRES_DB=shop|POSTGRES_USER=b"},

		"variables come from defaults and committed files": {map[string]string{
			"compose.yml": `services:
  db:
    image: postgres:${VERSION:-${OTHER:-15}}
    env_file: .env
    environment: {POSTGRES_USER: "$USER_NAME", POSTGRES_PASSWORD: "${SECRET:?set it}", A: "$$B", HOME: }
    ports: ["127.0.0.1:${PORT-5544}:5432"]
`,
			".env.example": "\ufeffUSER_NAME=clerk\r\nSECRET=<yours>\r\n",
		}, "[db] postgres:15 [{5432 5544 0}] awaits [5432] A=$B|POSTGRES_HOST_AUTH_METHOD=trust|POSTGRES_USER=clerk|USER_NAME=clerk"},

		"a server starts without the files that it would have been given": {map[string]string{"compose.yml": `services:
  db: {image: postgres, command: postgres -c config_file=/etc/pg/own.conf -N 9, volumes: ["./pg:/etc/pg"], environment: [POSTGRES_PASSWORD_FILE=/run/secrets/db]}
  files: {image: minio/minio, command: server /data, volumes: ["files:/data"]}
`}, "[db] postgres [] awaits [5432] POSTGRES_HOST_AUTH_METHOD=trust postgres|-N|9\n[files] minio/minio [] awaits [9000] server|/data"},

		"a file for tests goes first": {map[string]string{
			"compose.yml":             "services: {db: {image: postgres}}",
			"docker-compose.test.yml": "services: {db: {image: 'mariadb:11', ports: [3306]}}",
		}, "[db] mariadb:11 [{3306 0 0}] awaits [3306]"},

		"first-start scripts are copied from inside the repository": {map[string]string{
			"api/compose.yml": `services: {db: {image: postgres, volumes: ["./init:/docker-entrypoint-initdb.d/:ro", "../z.sql:/docker-entrypoint-initdb.d/9.sql",
  "/api/init:/docker-entrypoint-initdb.d/host", "./data:/var/lib/postgresql/data"]}}`,
			"api/init/1.sql": "a", "api/initial.sql": "b", "z.sql": "c", "api/data/PG_VERSION": "15",
		}, "[db] postgres [] awaits [5432] docker-entrypoint-initdb.d/1.sql|docker-entrypoint-initdb.d/9.sql"},

		"two servers with one port are both moved": {map[string]string{
			"compose.yml": "services: {db: {image: postgres, ports: ['5432:5432']}, test_db: {image: postgres, ports: ['5433:5432']}, own: {image: redis, command: --port 7000}}",
		}, "[db] postgres [{5432 5432 29001} {5432 0 29001}] awaits [29001] PGPORT=29001|POSTGRESQL_PORT_NUMBER=29001\n" +
			"[test_db] postgres [{5432 5433 29002} {5432 0 29002}] awaits [29002] PGPORT=29002|POSTGRESQL_PORT_NUMBER=29002\n" +
			"[own] redis [] awaits [7000] --port|7000"},
	} {
		t.Run(name, func(t *testing.T) {
			found, _, err := FromCompose(filesOf(c.files), nil, []string{"api", "."})
			if got := describe(found); err != nil || got != c.want {
				t.Errorf("got %v\n%s\nwant\n%s", err, got, c.want)
			}
		})
	}
}

func TestAComposeFileThatDoesNotParseIsNamed(t *testing.T) {
	found, _, err := FromCompose(filesOf(map[string]string{"compose.yml": "services:\n\tdb: {"}), nil, []string{"."})
	if found != nil || err == nil || !strings.Contains(err.Error(), "compose.yml cannot be read") {
		t.Errorf("got %v, %v", found, err)
	}
}

func TestAJobsServicesKeepNoSecretOrOption(t *testing.T) {
	for file, c := range map[string]struct{ text, want, health string }{
		".github/workflows/ci.yml": {`jobs:
  test:
    services:
      off: {image: "${{ false && 'redis' || '' }}"}
      queue:
        image: example.com/queue:2
        ports: ["7000-7001:8000-8001", 9000/tcp]
        env: {TOKEN: "${{ secrets.TOKEN }}", PEER: "${{ job.services.queue.ports['9000'] }}"}
        volumes: ["/:/host"]
        options: --privileged --network host -v /:/host -e A=b --health-cmd "probe -u $USER" --health-retries=5
`, "[queue] example.com/queue:2 [{8000 7000 0} {8001 7001 0} {9000 0 0}] awaits [8000 8001 9000] A=b|PEER=9000", "probe -u ${USER}"},
		".gitlab-ci.yml": {"test:\n  script: pytest\n  services: [{name: 'bitnami/redis:7', alias: cache, command: [run]}, 'postgres:16']\n",
			"[cache bitnami-redis bitnami__redis] bitnami/redis:7 [] awaits [6379] OF_JOB=1 run\n[postgres] postgres:16 [] awaits [5432] OF_JOB=1", ""},
	} {
		jobs, err := workflow.Read(file, func(string) string { return c.text })
		if err != nil {
			t.Fatal(err)
		}
		found := FromJob(jobs[0], map[string]string{"OF_JOB": "1"})
		if got := describe(found); got != c.want || strings.TrimPrefix(strings.Join(found[0].Health, " "), "/bin/sh -c ") != c.health {
			t.Errorf("%s: got %q and\n%s\nwant\n%s", file, found[0].Health, got, c.want)
		}
	}
}

func TestVariablesComeFromTheWorkflowOrElseATemplate(t *testing.T) {
	base := filesOf(map[string]string{
		".env": "MINE=secret\n", ".env.example": "NODE_ENV=development\nPW=old\nURL=pg://u:${PW}@db\nKEY=\n# OFF=1\n", "web/.env.test": "NODE_ENV=test\n", "web/.env.example": "A=1\n",
	})
	for _, c := range []struct {
		job, want map[string]string
		folders   []string
	}{
		{map[string]string{"TZ": "UTC"}, map[string]string{"TZ": "UTC", "PW": "old", "URL": "pg://u:old@db"}, []string{"api", "."}},
		{map[string]string{"DB_NAME": "ci"}, map[string]string{"DB_NAME": "ci"}, []string{"."}},
		{nil, map[string]string{"NODE_ENV": "test"}, []string{"web"}},
	} {
		if got := Variables(c.job, base, c.folders); !reflect.DeepEqual(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}
