package claude

import "testing"

func TestTheFolderNameHasADashForEachUTF16Unit(t *testing.T) {
	if got := folderName("/Café/a_b 😀"); got != "-caf--a-b---" {
		t.Errorf("name = %q", got)
	}
}
