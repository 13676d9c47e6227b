package registrytest

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/enginetest"
)

// These have Debian's build of a server over Busybox. .ci/install.d/40-service-images makes them.
const (
	Postgres Base = "postgres"
	Redis    Base = "redis"
	MariaDB  Base = "mariadb"
)

// Unpacked returns the folder of this machine that has a server's files.
func Unpacked(t testing.TB, server Base) string {
	t.Helper()
	enginetest.Need(t, "nuhuh-base-images")
	dir, err := exec.Command("nuhuh-base-images").Output()
	must(t, err)
	root := filepath.Join(strings.TrimSpace(string(dir)), string(server))
	if found, _ := filepath.Glob(root + ".tar"); found == nil {
		enginetest.Missing(t, "the image of "+string(server)+" is not installed")
	}
	return root
}

// Server returns an image that behaves as the official one is documented to. It starts as root and becomes the server's
// account, has its data in a volume, and at its first start sets that up with a server which takes no outside client.
func Server(t testing.TB, server Base) Image {
	t.Helper()
	Unpacked(t, server)
	const system = "PATH=/usr/local/bin:/usr/sbin:/usr/bin:/bin"
	image := map[Base]struct {
		Image
		entrypoint string
	}{
		Postgres: {Image{
			Command: []string{"postgres"}, Port: "5432/tcp", Volumes: []string{"/var/lib/postgresql/data"},
			Env: []string{system + ":/usr/lib/postgresql/15/bin", "PGDATA=/var/lib/postgresql/data"},
		}, postgresEntrypoint},
		Redis:   {Image{Command: []string{"redis-server"}, Port: "6379/tcp", Volumes: []string{"/data"}, Dir: "/data", Env: []string{system}}, redisEntrypoint},
		MariaDB: {Image{Command: []string{"mariadbd"}, Port: "3306/tcp", Volumes: []string{"/var/lib/mysql"}, Env: []string{system}}, mariadbEntrypoint},
	}[server]
	image.Base, image.Entrypoint = server, []string{"docker-entrypoint.sh"}
	image.Scripts = map[string]string{"/usr/local/bin/docker-entrypoint.sh": entrypointStart + image.entrypoint}
	return image.Image
}

const entrypointStart = `#!/bin/sh
set -e
# give ACCOUNT FOLDER...
give() {
	account=$1
	shift
	mkdir -p "$@"
	chown -R "$account:$account" "$@"
}
`

const postgresEntrypoint = `
case $1 in -*) set -- postgres "$@" ;; esac
[ "$1" = postgres ] || exec "$@"
if [ "$(id -u)" = 0 ]; then
	give postgres "$PGDATA" /var/run/postgresql
	chmod 700 "$PGDATA"
	exec start-stop-daemon -S -c postgres -p /none -a "$0" -- "$@"
fi
if [ ! -s "$PGDATA/PG_VERSION" ]; then
	if [ -z "$POSTGRES_PASSWORD" ] && [ "$POSTGRES_HOST_AUTH_METHOD" != trust ]; then
		echo "Error: the superuser has no password, and POSTGRES_HOST_AUTH_METHOD is not trust" >&2
		exit 1
	fi
	user=${POSTGRES_USER:-postgres} database=${POSTGRES_DB:-${POSTGRES_USER:-postgres}}
	echo "${POSTGRES_PASSWORD:-none}" >/tmp/password
	initdb --no-sync --username="$user" --pwfile=/tmp/password --encoding=UTF8 --locale=C
	printf "%s\n" "listen_addresses = '*'" "jit = off" >>"$PGDATA/postgresql.conf"
	echo "host all all all ${POSTGRES_HOST_AUTH_METHOD:-scram-sha-256}" >>"$PGDATA/pg_hba.conf"
	pg_ctl -w -o "-c listen_addresses=''" start
	[ "$database" = postgres ] || createdb -U "$user" "$database"
	for script in /docker-entrypoint-initdb.d/*.sql; do
		[ ! -f "$script" ] || psql -v ON_ERROR_STOP=1 -U "$user" -d "$database" -f "$script"
	done
	pg_ctl -w -m fast stop
fi
exec "$@"
`

const redisEntrypoint = `
case $1 in -*) set -- redis-server "$@" ;; esac
if [ "$1" = redis-server ] && [ "$(id -u)" = 0 ]; then
	give redis .
	exec start-stop-daemon -S -c redis -p /none -a "$0" -- "$@"
fi
exec "$@"
`

const mariadbEntrypoint = `
case $1 in -*) set -- mariadbd "$@" ;; esac
[ "$1" = mariadbd ] || exec "$@"
if [ "$(id -u)" = 0 ]; then
	give mariadb /var/lib/mysql /run/mysqld
	exec start-stop-daemon -S -c mariadb -p /none -a "$0" -- "$@"
fi
options="--datadir=/var/lib/mysql --skip-name-resolve --innodb-log-file-size=4M"
if [ ! -d /var/lib/mysql/mysql ]; then
	mariadb-install-db --auth-root-authentication-method=normal --skip-test-db $options
	"$@" $options --skip-networking &
	until mariadb -u root -e 'SELECT 1' >/dev/null 2>&1; do kill -0 $!; sleep 0.1; done
	mariadb -u root -e "CREATE DATABASE $MARIADB_DATABASE; GRANT ALL ON $MARIADB_DATABASE.* TO '$MARIADB_USER'@'%' IDENTIFIED BY '$MARIADB_PASSWORD'; SHUTDOWN"
	wait
fi
exec "$@" $options
`
