//go:build !unix

package scriptedmodel

import "os/exec"

func runAsGroup(cmd *exec.Cmd) error { return cmd.Run() }
