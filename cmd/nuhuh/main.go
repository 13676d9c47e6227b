// Command nuhuh checks what a coding agent says it did.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// The exit codes. Nothing else maps an outcome to one.
const (
	exitOK      = 0
	exitFailed  = 1
	exitTrouble = 2
)

// errFailed ends a command that has already printed what failed.
var errFailed = errors.New("a claim failed")

func main() { os.Exit(run()) }

func run() (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			code = complain(fmt.Errorf("internal error (%v); please report it with the command that you ran", cause))
		}
	}()
	// The process ends with this function, and to give the signals back would only delay that.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)

	switch err := newRootCommand().ExecuteContext(ctx); {
	case err == nil:
		return exitOK
	case errors.Is(err, errFailed):
		return exitFailed
	case ctx.Err() != nil:
		return complain(errors.New("interrupted before it had a verdict"))
	default:
		return complain(err)
	}
}

func complain(err error) int {
	fmt.Fprintln(os.Stderr, "nuhuh:", redact.New().Line(err.Error(), 2000))
	return exitTrouble
}

// release is set by the linker for a build whose source has no git history.
var release string

// version is what Go recorded of the source: a tag, or else a date and a commit, with "+dirty" for uncommitted edits.
func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
