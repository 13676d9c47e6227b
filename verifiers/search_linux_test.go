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
		err = work.survey(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	claim := about(patterns.TextAbsent, "old_api")
	v := newVerifier(t.Context(), work, []patterns.Claim{claim}, Options{})

	// Root reads everything, so this thread opens files as nobody. For other users the call does nothing.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	user, _ := unix.SetfsuidRetUid(65534)
	verdict, err := v.textAbsent(t.Context(), claim)
	_ = unix.Setfsuid(user)
	if err != nil {
		t.Fatal(err)
	}
	s.expect(t, verdict)
}
