package manifest

import (
	"fmt"
	"path/filepath"
	"testing"
)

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
