package envfile

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

func TestParse(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []Entry
	}{
		"no final newline":     {"A=1", []Entry{{Key: "A", Value: "1"}}},
		"export and spacing":   {"  export\tA = one two  # why\n", []Entry{{Key: "A", Value: "one two"}}},
		"a key named exported": {"exported=1", []Entry{{Key: "exported", Value: "1"}}},
		"commented out":        {"# A=\"1\"\nB=\n", []Entry{{Key: "A", Value: "1", Commented: true}, {Key: "B"}}},
		"hash in a value":      {"A=x#y\nB='x #y'", []Entry{{Key: "A", Value: "x#y"}, {Key: "B", Value: "x #y"}}},
		"key in a long value":  {"A=\"x\nB=1\n\\\"y\"\nC=2", []Entry{{Key: "A", Value: "x\nB=1\n\\\"y"}, {Key: "C", Value: "2"}}},
		"quote never closed":   {"A=\"x\nB=1", []Entry{{Key: "A", Value: "\"x"}, {Key: "B", Value: "1"}}},
		"a later key's quote":  {"A=\"C:\\x\\\"\nB=\"1\"", []Entry{{Key: "A", Value: `"C:\x\"`}, {Key: "B", Value: "1"}}},
		"pasted spaces":        {"\u00a0A\u00a0=\u30001\n\ufeffB=2", []Entry{{Key: "A", Value: "1"}, {Key: "B", Value: "2"}}},
		"prose":                {"just words\n=1\n", nil},
	} {
		if got := Parse(c.text); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		var want []Entry
		var text strings.Builder
		for range rapid.IntRange(1, 5).Draw(t, "entries") {
			entry := Entry{
				Key:   rapid.StringMatching(`[A-Z][A-Z0-9_]{0,6}`).Draw(t, "key"),
				Value: rapid.StringMatching("[A-Z=# \n\"é]{0,12}").Draw(t, "value"),
			}
			want = append(want, entry)
			pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "spelling") }
			text.WriteString(pick("", "\n", "# It's a note.\n") + pick("", " ", "export ", "\texport\t") + entry.Key +
				pick("=", " = ", "\t=", ": ") + "'" + entry.Value + "'" + pick("", " ", " # why 'so'") + "\n")
		}
		if got := Parse(text.String()); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("export A=\"x\ny\" # z\n#B='\nC: 1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, entry := range Parse(text) {
			if entry.Key == "" || !strings.Contains(text, entry.Key) || !strings.Contains(text, entry.Value) {
				t.Fatalf("%+v is not from the text", entry)
			}
		}
		// Whatever came before, a key that is then appended is set.
		for _, line := range []string{`NEW=v`, `NEW="v"`, `NEW='v'`} {
			if got := Parse(text + "\n" + line); len(got) == 0 || got[len(got)-1] != (Entry{Key: "NEW", Value: "v"}) {
				t.Fatalf("%s is lost: %+v", line, got)
			}
		}
		for _, entry := range Parse("#" + strings.ReplaceAll(text, "\n", "\n#")) {
			if !entry.Commented {
				t.Fatalf("%+v is set from a comment", entry)
			}
		}
		inner := strings.ReplaceAll(text, "'", "")
		if got := Parse("OUTER='" + inner + "'"); !reflect.DeepEqual(got, []Entry{{Key: "OUTER", Value: inner}}) {
			t.Fatalf("a value gave keys of its own: %+v", got)
		}
	})
}
