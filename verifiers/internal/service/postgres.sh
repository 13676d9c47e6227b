# Runs this machine's PostgreSQL on a new data folder, by the variables that the official image documents.
set -e
export PGDATA=/sandbox/cache/data PGHOST=/tmp
export POSTGRES_USER="${POSTGRES_USER:-postgres}"
export POSTGRES_DB="${POSTGRES_DB:-$POSTGRES_USER}"
case ${1-} in postgres) shift ;; -* | '') ;; *) exec "$@" ;; esac

sql() { psql -X -q -v ON_ERROR_STOP=1 -U "$POSTGRES_USER" "$@"; }

if [ ! -d "$PGDATA" ]; then
	# As in the image, text sorts as in English, and clients on loopback are trusted.
	initdb --no-sync --auth=trust --encoding=UTF8 --locale="$(locale -a 2>/dev/null | grep -ix 'en_US.utf-\?8' || echo "$LANG")" --username="$POSTGRES_USER" >/dev/null
	# Nothing here outlives the run, so nothing need reach the disk.
	printf '%s\n' "listen_addresses = '*'" "unix_socket_directories = '/tmp'" "fsync = off" >>"$PGDATA/postgresql.conf"
	pg_ctl -s -w -o "-c listen_addresses=''" start
	[ "$POSTGRES_DB" = postgres ] || echo 'CREATE DATABASE :"name"' | sql -d postgres -v name="$POSTGRES_DB"
	for script in /sandbox/cache/docker-entrypoint-initdb.d/*; do
		case $script in
		*.sh) bash "$script" ;;
		*.sql) sql -d "$POSTGRES_DB" -f "$script" ;;
		*.sql.gz) gunzip -c "$script" | sql -d "$POSTGRES_DB" ;;
		esac
	done
	pg_ctl -s -w -m fast stop
fi
exec postgres "$@"
