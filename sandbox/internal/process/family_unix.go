//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// family is a command and all that it starts: a session, and so a process group, of its own.
type family struct{ cmd *exec.Cmd }

func start(command Command, output *os.File) (*family, error) {
	program, err := find(command, nil)
	if err != nil {
		return nil, err
	}
	launch := func(program string, args []string) (*family, error) {
		// With no terminal, a prompt for a password fails instead of waiting.
		attributes := &syscall.SysProcAttr{Setsid: true}
		dieWithParent(attributes)
		cmd := &exec.Cmd{Path: program, Args: args, Dir: command.Dir, Env: command.Env, Stdout: output, Stderr: output, SysProcAttr: attributes}
		return &family{cmd}, cmd.Start()
	}
	started, err := launch(program, append([]string{program}, command.Args[1:]...))
	if errors.Is(err, syscall.ENOEXEC) {
		// A script with no #! line, which shells and execvp hand to sh.
		return launch("/bin/sh", append([]string{"sh", program}, command.Args[1:]...))
	}
	return started, err
}

// kill ends a running command, and the descendants that have made groups of their own too.
func (f *family) kill() {
	leader := f.cmd.Process.Pid
	_ = syscall.Kill(-leader, syscall.SIGSTOP)
	for _, pid := range descendants(leader) {
		_ = syscall.Kill(pid, syscall.SIGKILL)
	}
	f.release()
}

// release ends what the command left running in its session. A daemon, which starts its own, stays.
func (f *family) release() {
	for _, group := range append(otherGroups(f.cmd.Process.Pid), f.cmd.Process.Pid) {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}

// pipeRest reads a pipe whatever its deadline, and ends when the pipe is empty.
type pipeRest struct{ *os.File }

func (r pipeRest) Read(p []byte) (int, error) {
	// Not Fd, which would make the read wait.
	conn, err := r.SyscallConn()
	if err != nil {
		return 0, err
	}
	var n int
	if err := conn.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), p) }); err != nil {
		return 0, err
	}
	if n <= 0 {
		return 0, io.EOF
	}
	return n, nil
}

// FreeBytes returns the room left on dir's disk, or -1.
func FreeBytes(dir string) int64 {
	var disk syscall.Statfs_t
	if syscall.Statfs(dir, &disk) != nil || disk.Blocks == 0 {
		return -1
	}
	return int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // The types differ between systems.
}
