//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"syscall"
)

// family is a command and all that it starts: a session, and so a process group, of its own.
type family struct {
	cmd *exec.Cmd
	// dismiss ends the watcher.
	dismiss func()
}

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
		if err := cmd.Start(); err != nil {
			return nil, err
		}
		return &family{cmd, sync.OnceFunc(watch(cmd.Process.Pid))}, nil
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
	f.dismiss()
}

// watcher waits for its input to end, and kills the group and, on Linux, the session that $1 leads.
const watcher = `read line
leader=$1
kill -s KILL -- "-$leader"
for stat in /proc/[0-9]*/stat; do
	read -r line <"$stat" && set -- ${line##*) } && [ "$4" = "$leader" ] && kill -s KILL -- "-$3"
done`

// watch starts a shell that ends a family if nuhuh is killed, as nothing else would hold it to its timeout.
// The system then closes the pipe. With no shell to be had, the family goes unwatched.
func watch(leader int) (dismiss func()) {
	shell := exec.Command("/bin/sh", "-c", watcher, "nuhuh-watcher", strconv.Itoa(leader)) //nolint:noctx // It must outlive any context.
	shell.Dir, shell.Env, shell.SysProcAttr = "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if _, err := shell.StdinPipe(); err != nil || shell.Start() != nil {
		return func() {}
	}
	return func() { _, _ = shell.Process.Kill(), shell.Wait() }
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

// Detached returns the attributes of a process that outlives this one and its terminal.
func Detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
