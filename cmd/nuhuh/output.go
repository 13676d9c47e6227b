package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// print writes a receipt as the flags ask, and returns errFailed if a claim failed.
func (f *globalFlags) print(cmd *cobra.Command, result receipt.Receipt) (err error) {
	out := cmd.OutOrStdout()
	if f.json {
		err = result.WriteJSON(out)
	} else {
		_, err = io.WriteString(out, result.Text(f.color(out)))
	}
	if err == nil && result.ExitCode != exitOK {
		return errFailed
	}
	return err
}

func (f *globalFlags) color(out io.Writer) bool {
	return !f.noColor && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(out)
}

// progress returns nil where nobody would be watching.
func (f *globalFlags) progress(cmd *cobra.Command) func(line string) {
	out := cmd.ErrOrStderr()
	if !f.verbose && !isTerminal(out) {
		return nil
	}
	var turn sync.Mutex
	return func(line string) {
		turn.Lock()
		defer turn.Unlock()
		fmt.Fprintln(out, "…", redact.New().Line(line, 300))
	}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
