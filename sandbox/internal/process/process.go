// Package process runs a command on this machine so that nothing it starts holds it up, and only a daemon outlives it.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"syscall"
	"time"
)

// Command is a program to run, with no standard input.
type Command struct {
	Args []string
	Dir  string
	// Env is the whole environment. Its PATH is where the program is looked for.
	Env []string
	// Output gets standard output and error, merged.
	Output io.Writer
}

// StartError means that the program never ran.
type StartError struct{ error }

// Run returns the exit code, which is 128 plus the signal's number after a
// signal. When ctx ends first, it kills the command and returns ctx's error.
func Run(ctx context.Context, command Command) (int, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return 0, err
	}
	defer reader.Close()

	// Linux ties a child's parent-death signal to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	family, err := start(command, writer)
	writer.Close()
	if err != nil {
		return 0, &StartError{err}
	}

	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	copied := make(chan error, 1)
	go func() {
		err := drain(command.Output, reader)
		if err != nil {
			cancel(err)
		}
		copied <- err
	}()
	killed := make(chan struct{})
	spare := context.AfterFunc(ctx, func() {
		family.kill()
		close(killed)
	})
	code, err := family.wait()
	if !spare() {
		<-killed
		err = context.Cause(ctx)
	}
	family.release()
	_ = reader.SetReadDeadline(time.Now().Add(linger))
	if copyErr := <-copied; err == nil {
		err = copyErr
	}
	return code, err
}

func (f *family) wait() (int, error) {
	if err := f.cmd.Wait(); f.cmd.ProcessState == nil {
		return 0, err
	}
	if status, ok := f.cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return f.cmd.ProcessState.ExitCode(), nil
}

const (
	// linger is how long the pipe is read after the command has ended: a daemon
	// that has left the session may hold it open for ever.
	linger       = 100 * time.Millisecond
	pipeCapacity = 1 << 20
)

// drain copies the pipe until its end or its deadline. A read after the deadline
// returns nothing, so a slow reader then takes what the pipe still holds, without waiting.
func drain(output io.Writer, pipe *os.File) error {
	_, err := io.Copy(output, pipe)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		_, err = io.Copy(output, io.LimitReader(pipeRest{pipe}, pipeCapacity))
	}
	return err
}
