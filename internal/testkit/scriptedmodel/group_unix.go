//go:build unix

package scriptedmodel

import (
	"os/exec"
	"syscall"
)

// runAsGroup runs cmd in a session of its own, and leaves none of it behind.
func runAsGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Usually nothing is left.
	return err
}
