package settings

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/tailscale/hujson"
	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

var (
	first  = Hook{Event: "Stop", Command: "mine --one && <x>", Timeout: 5}
	second = Hook{Event: "Stop", Command: "mine --two", Timeout: 7}
)

func mine(command string) bool { return strings.HasPrefix(command, "mine") }

type fataler interface {
	Fatalf(format string, args ...any)
}

func must(t fataler) func([]byte, error) []byte {
	return func(text []byte, err error) []byte {
		if err != nil {
			t.Fatalf("%v", err)
		}
		return text
	}
}

func TestAHookIsAddedInTheFilesOwnStyle(t *testing.T) {
	const group = `{"hooks":[{"type":"command","command":"mine --two","timeout":7}]}`
	tabbed := strings.ReplaceAll(`
	"hooks": {
		"Stop": [
			{
				"hooks": [
					{
						"type": "command",
						"command": "mine --two",
						"timeout": 7
					}
				]
			}
		]
	}`, "\n", "\r\n")
	for before, after := range map[string]string{
		"\ufeff{\r\n\t\"a\": 1 // why\r\n}": "\ufeff{\r\n\t\"a\": 1, // why" + tabbed + "\r\n}",
		"{\r\n\t\"a\": 1,\r\n}// end":       "{\r\n\t\"a\": 1," + tabbed + ",\r\n}// end",
		"":                                  "{" + strings.NewReplacer("\t", "  ", "\r", "").Replace(tabbed) + "\n}\n",
		`{"hooks":{"Stop":[{"hooks":[]}]}}`: `{"hooks":{"Stop":[{"hooks":[]},` + group + `]}}`,
		`{ "hooks": 1, "hooks": {} }`:       `{ "hooks": 1, "hooks": {"Stop":[` + group + `]} }`,
	} {
		if got := must(t)(Set([]byte(before), mine, second)); string(got) != after {
			t.Errorf("%q became\n%q, want\n%q", before, got, after)
		}
	}
}

func TestRemovingLeavesOthersHooksAndComments(t *testing.T) {
	for before, after := range map[string]string{
		`{"hooks":{"Stop":[{"hooks":[{"command":"mine"},{"command":"theirs"},{"command":"mine 2"}]}]}}`: `{"hooks":{"Stop":[{"hooks":[{"command":"theirs"}]}]}}`,
		`{"hooks":{"Stop":[{"matcher":"","hooks":[{"command":"mine"}]}]},"a":1}`:                        `{"a":1}`,
		"{\"hooks\":{\"Stop\":[ // keep\n{\"hooks\":[{\"command\":\"mine\"}]}]}}":                       "{\"hooks\":{\"Stop\":[ // keep\n]}}",
	} {
		if got := must(t)(Remove([]byte(before), mine)); string(got) != after {
			t.Errorf("%q became %q, want %q", before, got, after)
		}
	}
}

func TestUndoKeepsWhatWasChangedSince(t *testing.T) {
	original := []byte("{\n  \"model\": \"a\" // mine\n}\n")
	edited := bytes.Replace(must(t)(Set(original, mine, first)), []byte(`"a"`), []byte(`"b"`), 1)
	if got := must(t)(Undo(edited, original, mine)); string(got) != "{\n  \"model\": \"b\" // mine\n}\n" {
		t.Errorf("got %q", got)
	}
}

func TestWhatCannotBeParsedIsRefusedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"{\n\"a\": 1\n\"b\": 2}":      "line 3",
		`{"a": `:                      "unexpected EOF",
		"[]":                          "JSON object",
		"\xff\xfe{\x00}\x00":          "UTF-16",
		"{} // caf\xe9":               "UTF-8",
		`{"hooks": []}`:               `"hooks" is not an object`,
		`{"hooks": {"Stop": "make"}}`: `"hooks.Stop" is not a list`,
		strings.Repeat("[", 1<<20):    "100,000",
	} {
		if _, err := Set([]byte(text), mine, first); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q: error = %v, want %q", text, err, cause)
		}
	}
}

// meaning is what a client reads in the text, apart from its hooks.
func meaning(text []byte) map[string]json.RawMessage {
	value, _ := hujson.Parse(slices.Concat(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\n")))
	members := map[string]json.RawMessage{}
	if value.Value != nil {
		value.Minimize()
		_ = json.Unmarshal(value.Pack(), &members)
	}
	delete(members, "hooks")
	return members
}

func isSubsequence(short, long []byte) bool {
	for _, c := range long {
		if len(short) > 0 && short[0] == c {
			short = short[1:]
		}
	}
	return len(short) == 0
}

func checkRoundTrip(t fataler, original []byte) {
	ok := must(t)
	theirs := func(command string) bool { return command != "" && !mine(command) }
	set := ok(Set(original, mine, first))
	if again := ok(Set(set, mine, first)); !bytes.Equal(again, set) {
		t.Fatalf("a second Set changed %q to %q", set, again)
	}
	changed := ok(Set(set, mine, second))
	for _, text := range [][]byte{set, changed, ok(Remove(set, mine))} {
		before, _ := Find(original, theirs)
		if after, _ := Find(text, theirs); !slices.Equal(before, after) || !reflect.DeepEqual(meaning(original), meaning(text)) {
			t.Fatalf("other settings differ between %q and %q", original, text)
		}
	}
	if owned, _ := Find(original, mine); len(owned) > 0 {
		return
	}
	for _, text := range [][]byte{set, changed} {
		if !isSubsequence(original, text) {
			t.Fatalf("%q lost bytes in %q", original, text)
		}
		if back := ok(Undo(text, original, mine)); !bytes.Equal(back, original) {
			t.Fatalf("%q came back as %q", original, back)
		}
	}
}

func TestSettingThenUndoingIsTheIdentity(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "") }
		gap := func() string {
			return pick("", "", " ", "\n", "\n  ", "\r\n\t", "\n\n", " // a, b }\n", "/* ] */", "/*\n*/ ")
		}
		container := func(brackets string, candidates ...string) string {
			kept := slices.DeleteFunc(candidates, func(string) bool { return pick("keep", "keep", "drop") == "drop" })
			text := brackets[:1] + gap()
			for i, each := range kept {
				if text += each + gap(); i < len(kept)-1 || pick("", "trailing comma") != "" {
					text += "," + gap()
				}
			}
			return text + brackets[1:]
		}
		groups := func() string {
			return container("[]", container("{}", `"matcher":""`, `"hooks":`+container("[]", `{"command":"theirs"}`, `{"type":"prompt"}`)))
		}
		root := container("{}", `"url":`+gap()+`"http://é"`, `"hooks":`+gap()+container("{}", `"Stop":`+groups(), `"Other":`+groups()), `"n":1.50`)
		checkRoundTrip(t, []byte(pick("", "\ufeff")+gap()+pick(root, root, root, "")+gap()+pick("", "// end")))
	})
}

func FuzzAnyFileIsRefusedOrComesBackWhole(f *testing.F) {
	for _, seed := range []string{
		"", "// only this", "\ufeff{\r\n\t\"a\": [1,], /* b */\r\n}", `{"hooks":{"Stop":[]}}`,
		`{"hooks":{"Stop":[{"hooks":[{"command":"mine"},{"command":"x"}]}],"B":[{"hooks":[{"command":"mine"}]}]}}`,
		`{"hooks":{"B":[{"hooks":[{"command":"x"}]}],"B":[{"hooks":[{"command":"mine"}]}]}}`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, original []byte) {
		if _, err := Set(original, mine, first); err == nil {
			checkRoundTrip(t, original)
		} else if strings.Contains(err.Error(), "cannot edit") {
			t.Fatalf("%q parses, but: %v", original, err)
		}
	})
}
