package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
)

// show writes value as one line of JSON, or else text, as the flags ask.
func (f *globalFlags) show(out io.Writer, value any, text string) error {
	if f.json {
		return json.NewEncoder(out).Encode(value)
	}
	_, err := io.WriteString(out, text)
	return err
}

// print shows a receipt, and returns errFailed if a claim failed.
func (f *globalFlags) print(cmd *cobra.Command, result receipt.Receipt) error {
	err := f.show(cmd.OutOrStdout(), result, result.Text(f.color(cmd.OutOrStdout())))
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

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
