# Process 1 of every container. Standard input has commands that remove what the tree no longer has,
# a tar archive of the tree and the plan, and then any further steps.
set -e
umask 022
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin:$PATH

# The tree must look newer than anything in the layers, even to a tool that counts
# whole seconds, and even if the clock has been set back since they were built.
if [ -s /sandbox/.sealed ]; then
	read -r sealed </sandbox/.sealed
	now=$(date +%s)
	if [ "$now" -lt "$sealed" ]; then
		find /sandbox -path /sandbox/cache/timeless -prune -o -exec touch -h {} +
		sealed=$(date +%s)
	fi
	# Files get their time from a clock that is some milliseconds behind date's, so a file is asked.
	if [ "$now" -le $((sealed + 1)) ]; then
		while touch /sandbox/work && [ "$(date -r /sandbox/work +%s)" -le "$sealed" ]; do
			sleep 0.05 || sleep 1
		done
	fi
fi

# frame prints the next piece of the input, which comes after a line with its size. Size 0 ends the archive,
# since BusyBox's tar would otherwise read on until the input is closed.
frame() {
	read -r size && [ "$size" != 0 ] && dd bs="$size" count=1 iflag=fullblock 2>/dev/null
} <&3

exec 3<&0 </dev/null
if removals=$(frame); then eval "$removals"; fi
while frame; do :; done | tar -x -m -p -o -f - -C /
set +e
. /tmp/.nuhuh-plan
