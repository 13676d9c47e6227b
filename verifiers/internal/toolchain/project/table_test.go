package project

import (
	"slices"
	"testing"
)

func TestAWildcardReachesEachKeyAndAListGivesItsItems(t *testing.T) {
	manifest := Parse("a.toml", "one = 'a'\nmixed = ['b', 1, {c = 'd'}]\n[group.z]\npath = 'last'\n[group.'x.y']\npath = 'first'\nother = 1\n")
	for dotted, want := range map[string][]string{
		"one": {"a"}, "mixed": {"b"}, "group.*.path": {"first", "last"}, "one.*": nil, "group": nil, "absent.*.path": nil,
	} {
		if got := manifest.Texts(dotted); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", dotted, got, want)
		}
	}
	if merged := manifest.Merged("group.*", "absent"); merged.Text("path") != "last" || !slices.Equal(merged.Keys(), []string{"other", "path"}) {
		t.Errorf("merged into %v", merged)
	}
}

func TestExpandAllLeavesOutWhatTheProjectMayNotRead(t *testing.T) {
	t.Setenv("SHOWN", "a")
	t.Setenv("SECRET", "b")
	settings := Parse("a.yml", "list: ['${SECRET}', '${SHOWN}']\nscope: {token: '${SECRET}', url: '${SECRET:-c}', '${SHOWN}': d}\n")
	got := Trust{Variables: []string{"SHOWN"}}.ExpandAll(settings)
	if !slices.Equal(got.Texts("list", "scope.*"), []string{"a", "c"}) {
		t.Errorf("got %v", got)
	}
}
