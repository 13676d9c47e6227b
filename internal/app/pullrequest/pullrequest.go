// Package pullrequest checks a pull request's description against its code.
//
// The description and the target come from the CI service. All that the author
// wrote, in the description or in the tree, is untrusted.
package pullrequest

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/nuhuh-dev/nuhuh/internal/app/check"
	"github.com/nuhuh-dev/nuhuh/internal/app/cireport"
	"github.com/nuhuh-dev/nuhuh/internal/app/receipt"
	"github.com/nuhuh-dev/nuhuh/internal/gitread"
	"github.com/nuhuh-dev/nuhuh/internal/redact"
	"github.com/nuhuh-dev/nuhuh/sandbox"
	"github.com/nuhuh-dev/nuhuh/verifiers"
)

// Options says how to check the pull request.
type Options struct {
	// Request says how to run. Its Base, if set, names the target, and the work begins at their merge base.
	Request check.Request
	// Source, if set, gives the description in the service's place.
	Source *check.Source
	Bar    cireport.Bar
	// Flags are the words that a command which reproduces the run must repeat.
	Flags []string
}

// Check verifies the pull request that is checked out. The report is fit to publish even with an error, and then says so.
func Check(ctx context.Context, options Options) (cireport.Report, error) {
	report := cireport.Report{Bar: options.Bar}
	report.Trouble = fill(ctx, options, &report)
	return report, report.Trouble
}

func fill(ctx context.Context, options Options, report *cireport.Report) error {
	request := options.Request
	dir, root, err := check.Locate(request.Dir)
	if err != nil {
		return err
	}
	report.Root = root
	e, err := describe(ctx, options.Source)
	if err != nil {
		return err
	}
	if e.closed {
		report.Receipt = receipt.Empty("The pull request is closed, so nothing was checked.")
		return nil
	}
	if err := requireCacheOutside(root); err != nil {
		return err
	}
	clone, err := openCheckout(ctx, dir, e)
	if err != nil {
		return err
	}
	if request.Base, err = clone.base(ctx, request.Base); err != nil {
		return err
	}
	report.Head, report.Base = clone.head, request.Base
	report.Reproduce = reproduction(options, e, report, dir)

	request.Message, request.PullRequest = e.description, true
	if report.Receipt, err = check.Run(ctx, request); err != nil {
		return err
	}
	if e.truncated {
		report.Receipt = allowForUnread(report.Receipt, e.cutOff)
	}
	if options.Bar.ReachedBy(report.Receipt) || e.truncated && options.Bar >= cireport.OnWarning {
		report.Receipt.ExitCode = 1
	}
	return nil
}

// describe returns the service's event, with source's text in it if there is a source.
func describe(ctx context.Context, source *check.Source) (*event, error) {
	e, err := readEvent()
	switch {
	case err != nil:
		return nil, err
	case source == nil && e == nil:
		return nil, errors.New("found no pull request; run on GitHub's pull_request event or in a GitLab merge request pipeline, or pass --message-file and --base")
	case source == nil:
		return e, nil
	case e == nil:
		e = &event{deepen: "run `git fetch --unshallow` and fetch the target branch"}
	}
	e.truncated, e.closed = false, false
	e.description, _, err = source.Read(ctx, "")
	return e, err
}

func openCheckout(ctx context.Context, dir string, e *event) (checkout, error) {
	repo, err := gitread.Open(ctx, dir)
	if errors.Is(err, gitread.ErrNoRepository) {
		return checkout{}, fmt.Errorf("%s is not a git checkout, or git is not installed; install git, then check the pull request out", dir)
	} else if err != nil {
		return checkout{}, err
	}
	head, err := repo.Commit(ctx, "HEAD")
	if err == nil && head == "" {
		err = errors.New("the checkout has no commit; check the pull request out first")
	}
	return checkout{repo: repo, head: head, event: e}, err
}

// requireCacheOutside keeps a pull request from supplying its own layers and control runs.
func requireCacheOutside(root string) error {
	cache, err := sandbox.CacheRoot()
	if err != nil {
		return err
	}
	if _, inside := cireport.Within(root, cache); inside {
		return fmt.Errorf("the cache folder %s is inside the checkout, where the pull request can fill it; set NUHUH_CACHE_DIR to a folder outside", cache)
	}
	return nil
}

// allowForUnread marks a receipt for the start of a description. The rest may admit what the implied claim denies.
func allowForUnread(whole receipt.Receipt, cutOff string) receipt.Receipt {
	const text = "GitLab passes on only the first 2700 characters of the description, and the rest was not read; shorten it, or pass all of it with --message-file"
	const shownLength = 110
	if quote := redact.New().Line(cutOff, shownLength); quote != "" {
		whole.Unchecked = append(whole.Unchecked, receipt.Statement{Quote: quote})
	}
	verdicts := slices.Clone(whole.Verdicts)
	if len(verdicts) == 0 {
		whole.Note = "No checkable claims in what was read. " + text + "."
		return whole
	}
	for i, verdict := range verdicts {
		if verdict.Implied && verdict.Status == verifiers.Failed {
			verdicts[i].Status, verdicts[i].Cause = verifiers.Unverifiable, "description-truncated"
			verdicts[i].Evidence += "; the unread end of the description may say so"
		}
	}
	verdicts[0].Warnings = append(slices.Clip(verdicts[0].Warnings), verifiers.Warning{Code: "description-truncated", Text: text})
	marked := receipt.New(verdicts)
	marked.Unchecked = whole.Unchecked
	return marked
}

// reproduction returns the shell lines that repeat this run at the top of any clone.
func reproduction(options Options, e *event, report *cireport.Report, dir string) string {
	words := []string{"nuhuh", "ci", "--base", report.Base}
	if relative, err := filepath.Rel(report.Root, dir); err == nil && relative != "." {
		words = append(words, "-C", filepath.ToSlash(relative))
	}
	words = append(words, options.Flags...)

	// The description itself is not repeated: only the verifiers know all the secrets that it may hold.
	var pipe string
	switch source := options.Source; {
	case source == nil && e.printDescription != "":
		pipe, words = e.printDescription+" |\n  ", append(words, "--message-file", "-")
	case e.description == "":
		words = append(words, "--message", "")
	case source != nil && filepath.IsLocal(source.File) && source.File != "-":
		words = append(words, "--message-file", filepath.ToSlash(source.File))
	default:
		words = append(words, "--message-file", "description.md")
	}
	for i, word := range words {
		// Quote refuses only a NUL byte, which Plain has removed.
		words[i], _ = syntax.Quote(redact.Plain(word), syntax.LangBash)
	}
	return "git fetch origin " + report.Head + "\ngit checkout --detach " + report.Head + "\n" + pipe + strings.Join(words, " ")
}
