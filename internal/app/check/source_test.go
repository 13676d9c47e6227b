package check

import (
	"strings"
	"testing"
)

func TestAMessageInColourReadsAsThePlainOne(t *testing.T) {
	source := Source{File: "-", Stdin: strings.NewReader("Done.\r\n\x1b[1;32mAll tests pass.\x1b[0m\r\n")}
	if message, _, err := source.Read(t.Context(), t.TempDir()); err != nil || message != "Done.\nAll tests pass.\n" {
		t.Errorf("got %q, %v", message, err)
	}
}
