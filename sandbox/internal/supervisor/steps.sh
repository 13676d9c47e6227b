# The functions that a plan calls. They run in process 1, which reaps orphans
# as it waits and which nothing in the container can kill.

trap : HUP INT QUIT TERM
trap 'late=1' USR1
session=
command -v setsid >/dev/null && session=setsid

# report WORD... tells nuhuh something, in order with the steps' output.
report() { printf '%s%s%s' "$mark" "$*" "$mark"; }

# step SECONDS FOLDER NAME=VALUE... PROGRAM ARGUMENT...
step() {
	seconds=$1 folder=$2 late=0
	shift 2
	(
		trap '' HUP INT QUIT TERM
		sleep "$seconds" && kill -USR1 1 && kill -KILL -1
	) >/dev/null 2>&1 &
	# In the foreground, because a background command would inherit SIGINT ignored.
	(
		# Opened afresh, so that a step which makes its output non-blocking does so for itself alone.
		[ -p /dev/stdout ] && [ -w /dev/stdout ] && exec >/dev/stdout
		{ echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null
		exec 2>&1 3<&-
		cd "$folder" 2>/dev/null || {
			echo "env: there is no folder $folder"
			exit 127
		}
		exec $session env -i "$@"
	)
	code=$?
	clear_processes

	printf '%sended %s %s\n' "$mark" "$code" "$late"
	head -n 200 /proc/net/snmp /proc/net/snmp6 \
		/sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control \
		/sys/fs/cgroup/pids.events /sys/fs/cgroup/pids/pids.events 2>/dev/null
	[ "$code" = 0 ] || stat -f -c '==> disk <==
%a %S %d %c' /sandbox 2>/dev/null
	printf %s "$mark"
	return "$code"
}

# It uses built-in commands only: after a fork bomb there is no process to spare.
# The dead are reaped by jobs, because BusyBox's wait now and then spins for ever.
clear_processes() {
	tries=0
	while kill -KILL -1 2>/dev/null && [ $((tries += 1)) -lt 500000 ]; do
		jobs >/dev/null
	done
}

# list_files TEST... prints the date, size and path of the tree's files that pass find's tests. It follows no link.
list_files() {
	find /sandbox/work -type f \( "$@" \) ! -path '*
*' -exec stat -c '%y|%s|%n' {} + 2>/dev/null
}

note_files() {
	noted=$(list_files "$@")
	# Wait a tick of the files' clock, so that a rewrite gets another date. An old stat prints whole seconds.
	case ${noted%%|*} in
	'') ;;
	*.000000000*) sleep 1 ;;
	*) sleep 0.02 2>/dev/null || sleep 1 ;;
	esac
}

# send_files LIMIT TEST... sends the files that are new or changed since note_files.
send_files() {
	limit=$1
	shift
	# What was noted is printed twice, so the lines that stand once are the new ones.
	{ printf '%s\n' "$noted" "$noted"; list_files "$@"; } | sort | uniq -u | while IFS= read -r line; do
		line=${line#*|}
		report file "${line%%|*}" "${line#*|}"
		[ "${line%%|*}" -gt "$limit" ] || cat "${line#*|}" 2>/dev/null
	done
	report sent
}

discard() {
	rm -rf "$@" 2>/dev/null || {
		for target; do [ -L "$target" ] || chmod -R u+rwX "$target" 2>/dev/null; done
		rm -rf "$@"
	}
}

# keep_only FOLDER NAME... empties a folder but for the names.
keep_only() {
	folder=$1
	shift
	if [ -L "$folder" ] || [ ! -d "$folder" ]; then
		discard "$folder"
		return
	fi
	names=/
	for name; do names=$names$name/; done
	set --
	for entry in "$folder"/* "$folder"/.[!.]* "$folder"/..?*; do
		case $names in
		*/"${entry##*/}"/*) ;;
		*) set -- "$@" "$entry" ;;
		esac
		# A long list is slow to add to, and at last too long for rm.
		if [ $# -ge 200 ]; then
			discard "$@" || return
			set --
		fi
	done
	discard "$@"
}

# seal readies the container to become a layer.
seal() {
	find /tmp/private -mindepth 1 -delete 2>/dev/null
	for entry in /tmp/* /tmp/.[!.]* /tmp/..?* /var/tmp/* /var/tmp/.[!.]*; do
		[ -O "$entry" ] && discard "$entry" 2>/dev/null
	done
	[ ! -e /tmp/home ] &&
		date +%s >/sandbox/.sealed &&
		{ find /sandbox -path /sandbox/cache/timeless -prune -o -newer /sandbox/.sealed -exec touch -h {} + || :; } &&
		date +%s >/sandbox/.sealed
}
