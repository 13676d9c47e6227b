package manifest

import (
	"reflect"
	"testing"
)

func TestCommandsAreFoundWhereverAShellWouldRunThem(t *testing.T) {
	for text, want := range map[string][][]string{
		`CI=1 jest --ci 'a b' "c"d`:            {{"jest", "--ci", "a b", "cd"}},
		"cd web && (tsc; eslint .) | tee log":  {{"cd", "web"}, {"tsc"}, {"eslint", "."}, {"tee", "log"}},
		`go test $(go list ./...) "$FLAGS"`:    {{"go", "test", "", ""}, {"go", "list", "./..."}},
		"for d in a b; do\n make -C x\ndone":   {{"make", "-C", "x"}},
		"echo 'npm test; pytest' # and vitest": {{"echo", "npm test; pytest"}},
		"cat <<EOF\npytest\nEOF\n":             {{"cat"}},
		"A=b":                                  nil,
		"echo 'never closed":                   nil,
	} {
		if got := Commands(text); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWithoutArgsLeavesTheRestOfTheLine(t *testing.T) {
	drop := func(program, arg string) bool { return program == "tsc" && (arg == "-w" || arg == "tsc") }
	for text, want := range map[string]string{
		`tsc -w -p "a b" && grep -w x >log`: `tsc -p "a b" && grep -w x >log`,
		"tsc -w 'never closed":              "tsc -w 'never closed",
	} {
		if got := WithoutArgs(text, drop); got != want {
			t.Errorf("%q: got %q", text, got)
		}
	}
}
