package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }

// descendants lists the processes in the leader's session, and all below them.
func descendants(leader int) []int {
	entries, _ := os.ReadDir("/proc")
	children := map[int][]int{}
	var found []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		var state string
		var parent, group, session int
		// The fields follow the program's name, which is in brackets and may hold anything.
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &parent, &group, &session); err != nil {
			continue
		}
		if session == leader {
			found = append(found, pid)
		} else {
			children[parent] = append(children[parent], pid)
		}
	}
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

// otherGroups lists the further process groups in the leader's session, such as timeout and job control make.
// It reads no process's files, as it runs after every command.
func otherGroups(leader int) []int {
	entries, _ := os.ReadDir("/proc")
	var groups []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if session, err := unix.Getsid(pid); err != nil || session != leader {
			continue
		}
		if group, err := unix.Getpgid(pid); err == nil && group > 1 && group != leader {
			groups = append(groups, group)
		}
	}
	return groups
}
