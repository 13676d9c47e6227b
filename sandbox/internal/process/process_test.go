//go:build unix

package process

import (
	"os"
	"strings"
	"testing"
	"time"
)

// This is what a reader finds when it is not scheduled until long after the command has ended.
func TestAReaderThatMissedTheDeadlineStillGetsTheEnd(t *testing.T) {
	for name, daemon := range map[string]bool{"closed": false, "held open by a daemon": true} {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		defer writer.Close()
		written := strings.Repeat("ok\n", 1000) + "1 failed\n"
		if _, err := writer.WriteString(written); err != nil {
			t.Fatal(err)
		}
		if !daemon {
			writer.Close()
		}
		if err := reader.SetReadDeadline(time.Unix(1, 0)); err != nil {
			t.Fatal(err)
		}
		var output strings.Builder
		if err := drain(&output, reader); err != nil || output.String() != written {
			t.Errorf("%s: read %d bytes of %d: %v", name, output.Len(), len(written), err)
		}
	}
}
