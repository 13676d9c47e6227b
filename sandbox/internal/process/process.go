// Package process runs a command on this machine so that nothing it starts holds it up, and only a daemon outlives it.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime"
	"sync/atomic"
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
type StartError struct{ Err error }

func (e *StartError) Error() string { return e.Err.Error() }

func (e *StartError) Unwrap() error { return e.Err }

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
	var ended atomic.Bool
	copied := make(chan error, 1)
	go func() {
		err := drain(command.Output, reader, &ended)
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
	ended.Store(true)
	_ = reader.SetReadDeadline(time.Now().Add(quiet))
	if copyErr := <-copied; err == nil {
		err = copyErr
	}
	return code, err
}

// A daemon that has left the session may hold the pipe open for ever. So once the
// command has ended, reading stops after a quiet spell, or after more than a pipe can hold.
const (
	quiet        = 100 * time.Millisecond
	pipeCapacity = 1 << 20
	lastWords    = 10
)

func drain(output io.Writer, pipe *os.File, ended *atomic.Bool) error {
	buffer := make([]byte, 64<<10)
	for bytesLeft, shortReadsLeft := pipeCapacity, lastWords; bytesLeft > 0 && shortReadsLeft > 0; {
		late := ended.Load()
		if late {
			_ = pipe.SetReadDeadline(time.Now().Add(quiet))
		}
		n, err := pipe.Read(buffer)
		if n > 0 {
			if _, err := output.Write(buffer[:n]); err != nil {
				return err
			}
		}
		switch timedOut := errors.Is(err, os.ErrDeadlineExceeded); {
		case errors.Is(err, io.EOF), timedOut && late:
			return nil
		case err != nil && !timedOut:
			return err
		case late:
			bytesLeft -= n
			if n < 512 {
				shortReadsLeft--
			}
		}
	}
	return nil
}
