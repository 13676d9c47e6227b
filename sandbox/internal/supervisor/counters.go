package supervisor

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
)

// counters are the kernel's totals since the container began.
type counters struct {
	memoryKills, refusedForks, blocked int
	freeBytes                          int64
}

// readCounters reads files as head prints them, each under "==> name <==".
func readCounters(text string) counters {
	files := map[string]string{}
	for section := range strings.SplitSeq(text, "==> ") {
		name, content, _ := strings.Cut(section, " <==\n")
		files[path.Base(name)] = content
	}
	snmp, snmp6 := files["snmp"], files["snmp6"]
	totals := counters{
		// The first file is cgroup v2's, the second v1's.
		memoryKills:  value(files["memory.events"], "oom_kill") + value(files["memory.oom_control"], "oom_kill"),
		refusedForks: value(files["pids.events"], "max"),
		// TCP's figure covers both IP versions. A name look-up is a datagram with no route, or to a closed port.
		blocked: column(snmp, "Tcp:", "AttemptFails") + column(snmp, "Ip:", "OutNoRoutes") + column(snmp, "Udp:", "NoPorts") +
			value(snmp6, "Ip6OutNoRoutes") + value(snmp6, "Udp6NoPorts"),
		freeBytes: -1,
	}
	var blocks, blockSize, freeInodes, inodes int64
	if _, err := fmt.Sscan(files["disk"], &blocks, &blockSize, &freeInodes, &inodes); err == nil {
		totals.freeBytes = blocks * blockSize
		if inodes > 0 && freeInodes == 0 {
			totals.freeBytes = 0
		}
	}
	return totals
}

// value reads from lines of the form "name number".
func value(text, name string) int {
	for line := range strings.Lines(text) {
		if fields := strings.Fields(line); len(fields) == 2 && fields[0] == name {
			number, _ := strconv.Atoi(fields[1])
			return number
		}
	}
	return 0
}

// column reads from a line of names and a line of numbers that both begin with group.
func column(text, group, name string) int {
	index := -1
	for line := range strings.Lines(text) {
		switch fields := strings.Fields(line); {
		case len(fields) == 0 || fields[0] != group:
		case index < 0:
			index = slices.Index(fields, name)
		case index < len(fields):
			number, _ := strconv.Atoi(fields[index])
			return number
		}
	}
	return 0
}
