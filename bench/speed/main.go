//go:build unix

// Speed measures nuhuh beside the commands that it runs, and prints Markdown tables.
//
// Everything is warm, and each run follows a one-line edit. The commands of a
// row take turns, so that a noisy moment falls on all of them, and the figures
// are medians. The rows with a sandbox need DOCKER_HOST and the docker program,
// and CONTAINERD_ADDRESS adds a column.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

type row struct {
	name    string
	measure func(*bench)
}

func rows() []row {
	return []row{
		{"tiny", tinySuite},
		{"node", fixture("node", "node-deps", "npm", "test")},
		{"go", fixture("go", "go-deps", "go", "test", "-count=1", "./...")},
		{"cargo", fixture("cargo", "cargo-deps", "cargo", "test")},
		{"pytest", fixture("pytest", "pytest-deps", ".venv/bin/python", "-m", "pytest")},
		{"gradle", gradleWithDaemon},
		{"gradle-no-daemon", fixture("gradle, no daemon", "gradle", "./gradlew", "test", "--no-daemon")},
		{"long-suite", longSuite},
		{"node-modules", manyModules},
		{"tree", largeTree(20_000, 1.5)},
		{"tree-50k", largeTree(50_000, 2)},
		{"second-stop", secondStop},
		{"redis", withService("redis", "redis:7", 6379, 500*time.Millisecond)},
		{"postgres", withService("postgres", "postgres:15", 5432, 2*time.Second)},
		{"hook", hook},
		{"message", longMessage},
		{"claims", manyClaims},
		{"transcript-line", longLine},
		{"output", longOutput("--no-sandbox")},
		{"output-sandbox", longOutput("--sandbox=docker")},
	}
}

func main() {
	if len(os.Args) > 2 && os.Args[1] == peakArgument {
		os.Exit(printPeak(os.Args[2:]))
	}
	var s settings
	flag.StringVar(&s.nuhuh, "nuhuh", "bin/nuhuh", "the binary to measure")
	flag.StringVar(&s.peer, "peer", "", "agent-countercheck's program, for a column of its own")
	flag.IntVar(&s.rounds, "rounds", 9, "timed runs of each command")
	selected := flag.String("rows", "", "rows to measure, separated by commas (default all)")
	var chosen []row
	flag.Func("project", "a row for a checkout that is ready to test, as `DIR:FILE:COMMAND`; FILE is edited, and restored", func(value string) error {
		parts := strings.SplitN(value, ":", 3)
		if len(parts) < 3 {
			return errors.New("write DIR:FILE:COMMAND")
		}
		chosen = append(chosen, row{filepath.Base(parts[0]), ownProject(parts[0], parts[1], parts[2])})
		return nil
	})
	list := flag.Bool("list", false, "name the rows and stop")
	flag.Parse()
	if *list {
		for _, r := range rows() {
			fmt.Println(r.name)
		}
		return
	}
	if err := run(s, chosen, *selected); err != nil {
		fmt.Fprintln(os.Stderr, "speed:", err)
		os.Exit(1)
	}
}

func run(s settings, chosen []row, selected string) (err error) {
	if selected == "" && chosen == nil {
		chosen = rows()
	} else if selected != "" {
		for name := range strings.SplitSeq(selected, ",") {
			i := slices.IndexFunc(rows(), func(r row) bool { return r.name == name })
			if i < 0 {
				return fmt.Errorf("there is no row %q; -list names them", name)
			}
			chosen = append(chosen, rows()[i])
		}
	}
	if s.rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if s.nuhuh, err = filepath.Abs(s.nuhuh); err != nil {
		return err
	}
	var results report
	var failures []error
	for _, r := range chosen {
		fmt.Fprintln(os.Stderr, "measuring", r.name)
		b := &bench{settings: s, report: &results}
		if err := b.do(r.measure); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", r.name, err))
		}
	}
	fmt.Printf("Medians of %d interleaved runs on %s/%s with %d cores.\n", s.rounds, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	results.write(os.Stdout)
	return errors.Join(failures...)
}
