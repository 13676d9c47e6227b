package main

import (
	"encoding/json"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
)

// show writes value as one line of JSON, or else text, as the flags ask.
func (f *globalFlags) show(out io.Writer, value any, text string) error {
	f.steps.end()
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

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
