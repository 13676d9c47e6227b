package main

import (
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/cireport"
	"github.com/nuhuh-dev/nuhuh/internal/app/pullrequest"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
)

type ciFlags struct {
	*globalFlags
	files   cireport.Files
	bar     cireport.Bar
	implied bool
}

func newCICommand(global *globalFlags) *cobra.Command {
	flags := &ciFlags{globalFlags: global}
	cmd := &cobra.Command{
		Use:   "ci",
		Short: "Verify a pull request's description against its code",
		Long: `Takes the description from GitHub's event file, GitLab's merge request variables or
--message-file, and checks it against the checkout. The work begins at the merge base
with the target branch, or with --base.

The pull request is untrusted: commands run in the sandbox unless you pass --no-sandbox,
and only the base's .nuhuh.toml counts. No token is needed.`,
		Example: `  nuhuh ci --junit nuhuh.xml
  nuhuh ci --base origin/main --message-file description.md --markdown summary.md`,
		Args: global.noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := flags.run(cmd)
			if err == nil || errors.Is(err, errFailed) {
				return err
			}
			return errors.New(cireport.Inert(err.Error()))
		},
	}
	set := cmd.Flags()
	set.StringVar(&flags.files.Markdown, "markdown", "", "write the Markdown summary to `FILE`")
	set.StringVar(&flags.files.JUnit, "junit", "", "write JUnit XML to `FILE`")
	set.Var(&flags.bar, "fail-on", "exit 1 from this `LEVEL` on: failed, warning or unverifiable")
	set.BoolVar(&flags.implied, "implied", true, `read every description as "I broke nothing" too`)
	return cmd
}

func (f *ciFlags) run(cmd *cobra.Command) error {
	options, err := f.options(cmd)
	if err != nil {
		return err
	}
	report, err := pullrequest.Check(cmd.Context(), options)
	if err == nil {
		err = f.printReceipt(cmd, report.Receipt)
	}
	log := cmd.OutOrStdout()
	if f.json {
		log = cmd.ErrOrStderr()
	}
	if err = errors.Join(err, report.Publish(f.files, log)); err == nil && report.Receipt.ExitCode != exitOK {
		return errFailed
	}
	return err
}

func (f *ciFlags) options(cmd *cobra.Command) (pullrequest.Options, error) {
	request, err := f.request(cmd)
	request.Sandbox, request.Implied, request.Version = !f.noSandbox, f.implied, version()
	if progress := request.Progress; progress != nil {
		request.Progress = func(line string) { progress(cireport.Inert(line)) }
	}
	options := pullrequest.Options{Request: request, Bar: f.bar, Flags: decidingFlags(cmd)}
	switch hasText := cmd.Flags().Changed("message"); {
	case f.transcript != "":
		return options, errors.New("a pull request has no transcript; pass its description with --message-file")
	case hasText && f.messageFile != "":
		return options, errors.New("--message and --message-file both give the description; drop one")
	case hasText:
		options.Source = &check.Source{Text: &f.message}
	case f.messageFile != "":
		options.Source = &check.Source{File: f.messageFile, Stdin: cmd.InOrStdin()}
	}
	return options, err
}

// decidingFlags returns the given flags that can change the outcome, as command-line words.
func decidingFlags(cmd *cobra.Command) (words []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		switch flag.Name {
		case "include", "pass-env":
			values, _ := cmd.Flags().GetStringArray(flag.Name)
			for _, value := range values {
				words = append(words, "--"+flag.Name, value)
			}
		case "image", "timeout", "fail-on":
			if value := flag.Value.String(); value != flag.DefValue {
				words = append(words, "--"+flag.Name, value)
			}
		case "implied":
			if flag.Value.String() == "false" {
				words = append(words, "--implied=false")
			}
		case "no-sandbox", "network":
			words = append(words, strings.TrimSuffix("--"+flag.Name+"="+flag.Value.String(), "=true"))
		}
	})
	return words
}

func (f *ciFlags) printReceipt(cmd *cobra.Command, result receipt.Receipt) error {
	out := cmd.OutOrStdout()
	text := cireport.Inert(result.Text(f.color(out)))
	if f.json {
		line, err := json.Marshal(result)
		if err != nil {
			return err
		}
		text = cireport.InertJSON(string(line)) + "\n"
	}
	_, err := io.WriteString(out, text)
	return err
}
