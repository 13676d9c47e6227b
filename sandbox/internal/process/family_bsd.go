//go:build unix && !linux

package process

import "syscall"

// These systems have no parent-death signal and no /proc, so the process group is all that is killed.

func dieWithParent(*syscall.SysProcAttr) {}

func descendants(int) []int { return nil }

func otherGroups(int) []int { return nil }
