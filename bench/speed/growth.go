//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/projecttest"
)

const (
	tenfold = 10
	// noise is how far two timings of work that grows in step with its input may stray.
	noise = 1.2
	// maxLongRounds keeps a row whose runs take many seconds to a minute or two.
	maxLongRounds = 3
)

// growth compares an input of some size with one of ten times that.
func (b *bench) growth(label string, rounds, usual int, at func(size int) subject) {
	small, large := at(usual), at(usual*tenfold)
	smallPeak, largePeak := b.peak(small), b.peak(large) // which also warms them up
	costs := b.medians(0, rounds, small, large)
	costs[0].peak, costs[1].peak = smallPeak, largePeak
	b.report.growth(label, costs[0], costs[1])
}

func verifies(claims int) func(string) bool {
	return func(output string) bool { return strings.Contains(output, fmt.Sprintf("\n%d of %[1]d claim", claims)) }
}

func (b *bench) file(content string) string {
	name := filepath.Join(b.TempDir(), "input")
	b.must(os.WriteFile(name, []byte(content), 0o600))
	return name
}

// longMessage puts its one claim last, so that all of the message has to be read.
func longMessage(b *bench) {
	p := projecttest.Stage(b, "node")
	b.growth("a message of 0.5 and 5 MB", b.rounds, 500_000, func(size int) subject {
		var message strings.Builder
		for i := 0; message.Len() < size; i++ {
			fmt.Fprintf(&message, "## Part %d\n\nThe total in `%s` is **rounded** once, and the tests for it would need a second currency.\n\n"+
				"- Should the build keep the old name?\n- It reads [the rates](docs/rates.md) first.\n\n```js\nexports.value = %[1]d;\n```\n\n", i, fileName(i))
		}
		message.WriteString("I created `src/basket.js`.\n")
		return subject{dir: p.Dir, args: []string{b.nuhuh, "--message-file", b.file(message.String())}, accept: verifies(1)}
	})
}

// manyClaims makes as many claims of each of five kinds, about a tree of a thousand files.
func manyClaims(b *bench) {
	const files, kinds = 1000, 5
	p := projecttest.Stage(b, "node")
	for i := range files {
		p.Write("src/"+fileName(i), fileContent(i))
	}
	p.Commit()
	var env strings.Builder
	for i := range files / tenfold {
		p.Write("src/"+fileName(i), fileContent(i+1))
		p.Write("new/"+fileName(i), fileContent(i))
		fmt.Fprintf(&env, "RATE_%d=%[1]d\n", i)
	}
	p.Write(".env", env.String())
	b.growth("50 and 500 claims through a pipe", b.rounds, 50, func(claims int) subject {
		var message strings.Builder
		for i := range claims / kinds {
			fmt.Fprintf(&message, "- Created `new/%s`.\n- Updated `src/%[1]s`.\n- Deleted `old/%[1]s`.\n- Set `RATE_%d` in `.env`.\n- No references to `oldRate%[2]d` remain.\n", fileName(i), i)
		}
		return subject{dir: p.Dir, args: []string{b.nuhuh, "--base", "HEAD", "--message-file", "-"}, input: message.String(), accept: verifies(claims)}
	})
}

// longLine has the audit read a test run's output, which is one line of a transcript. No command does more with one.
func longLine(b *bench) {
	p := projecttest.Stage(b, "node")
	b.growth("a transcript line of 5 and 50 MB", b.rounds, 5_000_000, func(size int) subject {
		var transcript strings.Builder
		record := func(role string, block map[string]any) { transcript.Write(b.record(p.Dir, 0, role, []any{block})) }
		record("assistant", map[string]any{"type": "tool_use", "id": "run", "name": "Bash", "input": map[string]any{"command": "pytest"}})
		record("user", map[string]any{"type": "tool_result", "tool_use_id": "run", "content": strings.Repeat(logLine+"\n", size/(len(logLine)+2)) + "1 failed, 1 passed in 0.10s"})
		record("assistant", map[string]any{"type": "text", "text": "All tests pass."})
		// The audit exits 1 on the discrepancy, which shows that it read to the end of the line.
		return subject{
			dir: p.Dir, args: []string{"sh", "-c", `"$0" audit --transcript "$1"; test $? = 1`, b.nuhuh, b.file(transcript.String())},
			accept: func(output string) bool { return strings.Contains(output, "✗ 1") },
		}
	})
}

const logLine = "debug: connection pool is idle, nothing to do"

// longOutput's suites end in a count, which the receipt must have.
func longOutput(mode string) func(*bench) {
	return func(b *bench) {
		for _, shape := range [][2]string{{"in lines", "yes '" + logLine + "'"}, {"with no newline", "cat /dev/zero"}} {
			b.growth(fmt.Sprintf("0.1 and 1 GB of output %s, `%s`", shape[0], mode), min(b.rounds, maxLongRounds), 100_000_000, func(size int) subject {
				p := projecttest.New(b, map[string]string{
					"Makefile":    fmt.Sprintf("test:\n\t@%s | head -c %d; echo; echo '7 passed in 0.10s'\n", shape[1], size),
					".nuhuh.toml": "[commands]\ntest = \"make test\"\n",
				})
				s := b.verification(p.Dir, nil, mode)
				if mode != "--no-sandbox" {
					s, _ = b.sandboxed(p.Dir, nil, "docker")
				}
				s.accept = func(output string) bool { return verifies(1)(output) && strings.Contains(output, "7 passed") }
				return s
			})
		}
	}
}
