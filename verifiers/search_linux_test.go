package verifiers

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/nuhuh-dev/nuhuh/patterns"
)

func TestAFileThatCannotBeReadProvesNoAbsence(t *testing.T) {
	s := scene{before: `put a.py x; put b.py old_api`, work: `chmod 0 b.py`, want: Unverifiable, says: "leaves b.py"}
	work, err := OpenWork(t.Context(), s.stage(t), Start{})
	if err == nil {
		defer work.Close()
		_, err = work.snapshot(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}

	// Root reads everything, so this thread opens files as nobody. For other users the call does nothing.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	user, _ := unix.SetfsuidRetUid(65534)
	verdicts, err := Verify(t.Context(), work, []patterns.Claim{about(patterns.TextAbsent, "old_api")}, Options{})
	_ = unix.Setfsuid(user)
	if err != nil {
		t.Fatal(err)
	}
	s.expect(t, verdicts[0])
}
