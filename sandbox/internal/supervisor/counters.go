package supervisor

import (
	"fmt"
	"path"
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
	totals, count := counters{freeBytes: -1}, map[string]int{}
	var file string
	var above []string
	for line := range strings.Lines(text) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case fields[0] == "==>":
			file = path.Base(fields[1])
		case file == "disk":
			totals.freeBytes = freeBytes(line)
		case file != "snmp":
			count[file+" "+fields[0]], _ = strconv.Atoi(fields[1])
		case len(above) == len(fields) && above[0] == fields[0]:
			// Each protocol has a line of names and then a line of numbers.
			for i, name := range above {
				count[fields[0]+name], _ = strconv.Atoi(fields[i])
			}
		}
		above = fields
	}
	// The first file is cgroup v2's, the second v1's.
	totals.memoryKills = count["memory.events oom_kill"] + count["memory.oom_control oom_kill"]
	totals.refusedForks = count["pids.events max"]
	// TCP's figure covers both IP versions. A name look-up is a datagram with no route, or to a closed port.
	totals.blocked = count["Tcp:AttemptFails"] + count["Ip:OutNoRoutes"] + count["Udp:NoPorts"] + count["snmp6 Ip6OutNoRoutes"] + count["snmp6 Udp6NoPorts"]
	return totals
}

func freeBytes(line string) int64 {
	var blocks, blockSize, freeInodes, inodes int64
	if _, err := fmt.Sscan(line, &blocks, &blockSize, &freeInodes, &inodes); err != nil {
		return -1
	}
	if inodes > 0 && freeInodes == 0 {
		return 0
	}
	return blocks * blockSize
}
