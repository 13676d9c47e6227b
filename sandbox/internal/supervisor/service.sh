# Process 1 of a service's container. The server's output goes to standard error, and a line on standard output says that it is ready.
umask 022
PATH=$PATH:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
trap 'exit 1' USR1
kept=/tmp/.nuhuh-volumes

# end_after SECONDS
end_after() { { sleep "$1" && kill -USR1 1; } >/dev/null 2>&1 & }

# end_with_input ends the container when nuhuh goes, however it goes.
end_with_input() {
	exec 3<&0
	{ read -r _ <&3; kill -USR1 1; } >/dev/null 2>&1 &
}

# listens ADDRESS PORT... asks the kernel, which takes no client and refuses no connection. Both are as /proc/net/tcp spells them.
listens() {
	wanted=$1
	shift
	[ $# != 0 ] || return 0
	for table in /proc/net/tcp /proc/net/tcp6; do
		[ -r $table ] && while read -r _ address _ state _; do
			case $state in st) continue ;; 0A) ;; *) break ;; esac
			for port; do
				case $address in $wanted:"$port") return 0 ;; esac
			done
		done <$table
	done
	return 1
}

pause() { sleep 0.02 2>/dev/null || sleep 1; }

# await COMMAND... repeats a command until it succeeds, or the server has ended.
await() {
	# In the background, so that a command that hangs does not hold up the trap.
	until "$@" </dev/null >/dev/null 2>&1 & wait $!; do
		kill -0 "$server" 2>/dev/null || exit 1
		pause
	done
}

# restore FOLDER...
restore() {
	for folder; do
		[ ! -d "$kept$folder" ] || cp -a "$kept$folder/." "$folder/" || exit
	done
}

# keep FOLDER... stops the server, and copies those of its folders that are volumes, which no layer holds.
keep() {
	kill -TERM -1
	tries=0
	while kill -0 -1 2>/dev/null; do
		[ $((tries += 1)) -lt 3000 ] || { echo "it does not shut down" >&2 && exit 1; }
		pause
	done
	for folder; do
		while read -r _ point _; do
			[ "$point" != "$folder" ] || { mkdir -p "$kept$folder" && cp -a "$folder/." "$kept$folder/"; } || exit
		done </proc/mounts
	done
}
