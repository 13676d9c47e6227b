package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nuhuh-dev/nuhuh/sandbox/internal/process"
)

// Host returns the runner that works on this machine, in the project itself.
// Steps inherit the environment, less the agent clients' keys and tokens.
func Host() Runner { return host{} }

type host struct{}

func (host) Run(ctx context.Context, job Job) (Report, error) {
	if err := checkSteps(job.Steps, job.Env); err != nil {
		return Report{}, err
	}
	env := append(slices.DeleteFunc(os.Environ(), isAgentSecret), job.Env...)
	var report Report
	for steps := job.Steps; len(steps) > 0; {
		step, started := steps[0], time.Now()
		written := reports{patterns: step.Reports}
		collect := written.watch(cmp.Or(job.Tree.Root, "."))
		result, err := runOnHost(ctx, job.Tree.Root, env, step)
		collect()
		if err != nil {
			return Report{}, err
		}
		result.Reports, result.ReportsIncomplete = written.whole()
		result.Duration = time.Since(started)
		report.Results = append(report.Results, result)
		if steps = steps[1:]; len(steps) == 0 {
			if steps, err = job.more(result); err != nil {
				return Report{}, err
			}
		}
	}
	return report, nil
}

var errTimedOut = errors.New("timed out")

func runOnHost(ctx context.Context, root string, env []string, step Step) (Result, error) {
	dir, err := filepath.Abs(filepath.Join(root, filepath.FromSlash(step.Dir)))
	if err != nil {
		return Result{}, err
	}
	env = slices.Concat(env, []string{"PWD=" + dir}, step.Env)
	if len(step.Path) > 0 {
		folders := append(slices.Clone(step.Path), filepath.SplitList(process.Getenv(env, "PATH"))...)
		env = append(env, "PATH="+strings.Join(folders, string(filepath.ListSeparator)))
	}
	limited, cancel := context.WithTimeoutCause(ctx, step.timeout(), errTimedOut)
	defer cancel()

	output := &tail{next: step.Output}
	code, err := process.Run(limited, process.Command{Args: step.Args, Dir: dir, Env: env, Output: output})
	result := Result{ExitCode: code}
	var notStarted *process.StartError
	switch {
	case ctx.Err() != nil:
		return Result{}, ctx.Err()
	case errors.As(err, &notStarted):
		result = Result{Ending: NotStarted, ExitCode: 127}
		if _, err := fmt.Fprintln(output, notStarted); err != nil {
			return Result{}, err
		}
	case errors.Is(err, errTimedOut), errors.Is(err, context.DeadlineExceeded):
		result = Result{Ending: TimedOut, ExitCode: exitKilled}
	case err != nil:
		return Result{}, fmt.Errorf("running %s: %w", step.Args[0], err)
	case code != 0 && mentionsFullDisk(output.bytes()):
		if diskWasFull(process.FreeBytes(dir), output.bytes()) || diskWasFull(process.FreeBytes(os.TempDir()), output.bytes()) {
			result.Ending = OutOfDisk
		}
	}
	result.Tail = output.bytes()
	return result, nil
}

// isAgentSecret reports whether a NAME=value pair is something an agent client signs in with.
func isAgentSecret(pair string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(pair), "=")
	switch name {
	case "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN", "AWS_BEARER_TOKEN_BEDROCK", "ANTHROPIC_CUSTOM_HEADERS":
		return true
	}
	words := strings.Split(strings.TrimPrefix(name, "AZURE_"), "_")
	return slices.Contains([]string{"ANTHROPIC", "CLAUDE", "OPENAI", "CODEX", "GEMINI", "COPILOT", "QWEN", "DASHSCOPE", "OPENCODE", "OPENROUTER", "CURSOR"}, words[0]) &&
		slices.ContainsFunc(words, func(word string) bool {
			return slices.Contains([]string{"KEY", "TOKEN", "SECRET", "PASSPHRASE"}, word)
		})
}
