package manifest

import (
	"fmt"
	"path/filepath"
	"testing"
)

func TestAStepHasItsHereDocument(t *testing.T) {
	steps := Steps("python3 - <<'E'\nopen('a.py')\nE\nls", "/p", "/h")
	if len(steps) != 2 || steps[0].Input != "open('a.py')\n" || steps[1].Input != "" {
		t.Errorf("got %q", steps)
	}
}

func TestStepsFollowTheFolder(t *testing.T) {
	for text, want := range map[string]string{
		"cd a && make":                              "/p/a []",
		"(cd a; ls); make":                          "/p []",
		"x=$(cd a; pwd); make":                      "/p []",
		"pushd a; ls; popd; make":                   "/p []",
		"cd a; cd ../b; cd -; make":                 "/p/a []",
		"cd ~/w; make 2>&1 >>log <in":               "/h/w [log]",
		`cd "$HOME/w"; cat >a.js <<E` + "\ncd b\nE": "/h/w [a.js]",
		"cd a; if (":                                "/p []",
	} {
		steps := Steps(text, "/p", "/h")
		last := steps[len(steps)-1]
		if got := fmt.Sprint(filepath.ToSlash(last.Dir), " ", last.Outputs); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
