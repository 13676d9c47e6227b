package clients

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

// writer spells a session as one client does.
type writer struct {
	header string
	says   func(id, text string) string
	runs   func(id, line string) string
}

func writers() []writer {
	return []writer{
		{
			jsonl(claudePrompt("Go.")),
			func(id, text string) string { return jsonl(claudeSays(id, text)) },
			func(id, line string) string {
				return jsonl(claudeCalls(id, "Bash", object{"command": line}), claudeGets(id, "ok", false))
			},
		},
		{
			codexMeta("c", "/x", ""),
			func(_, text string) string { return jsonl(codexSays(text)) },
			func(_, line string) string { return jsonl(codexRan(line, "ok", 0)) },
		},
		{
			jsonl(geminiHeader()),
			func(id, text string) string { return jsonl(geminiSays(id, text)) },
			func(id, line string) string {
				return jsonl(geminiCalls(id, "run_shell_command", "success", object{"command": line}, "Output: ok"))
			},
		},
	}
}

func TestASessionIsReadBackHoweverItWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "s1.jsonl")
	propertytest.Check(t, func(r *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(r, "spelling") }
		client := rapid.SampledFrom(writers()).Draw(r, "client")
		text, said, ran := client.header, "", []string(nil)
		for i := range rapid.IntRange(0, 8).Draw(r, "steps") {
			words := "é" + rapid.String().Draw(r, "words")
			if rapid.Bool().Draw(r, "speaks") {
				text, said = text+client.says(fmt.Sprint("m", i), words), words
			} else {
				text, ran = text+client.runs(fmt.Sprint("m", i), words), append(ran, words)
			}
			text += pick("", "\n", `{"type":"newer-kind","message":7}`+"\n", "stray words\n")
		}
		text = strings.TrimSuffix(text, pick("", "\n"))
		text = pick("", "\ufeff") + strings.ReplaceAll(text, "\n", pick("\n", "\r\n", " \n\t"))
		if order := pick("", "little", "big"); order != "" {
			text, _ = unicode.UTF16(unicode.Endianness(order == "little"), unicode.IgnoreBOM).NewEncoder().String(text)
		}

		s, err := All().Open(write(t, path, text))
		if err != nil {
			r.Fatal(err)
		}
		if got, err := s.LastMessage(); got != said || err != nil {
			r.Fatalf("%s said %q, %v; want %q", s.Client, got, err, said)
		}
		var got []string
		for command, err := range s.Commands() {
			if err != nil {
				r.Fatal(err)
			}
			got = append(got, command.Line)
		}
		if slices.Reverse(got); !slices.Equal(got, ran) {
			r.Fatalf("%s ran %q; want %q", s.Client, got, ran)
		}
	})
}
