package supervisor

import (
	"bytes"
	"errors"
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/nuhuh-dev/nuhuh/internal/testkit/propertytest"
)

func TestOutputReachesItsStepExactlyHoweverItIsCut(t *testing.T) {
	propertytest.Check(t, func(t *rapid.T) {
		outputs := make([]bytes.Buffer, 3)
		run := New(Plan{Steps: []Step{{Output: &outputs[0]}, {Output: &outputs[1]}, {Output: &outputs[2]}}})
		// Beginnings of the mark are what a careless reader would swallow.
		piece := rapid.SampledFrom([][]byte{run.mark[:1], run.mark[:9], run.mark[:len(run.mark)-1], []byte("ended 0 0\n"), {0, 0xff}})
		stream := fmt.Appendf(nil, "%sstarted%[1]s", run.mark)
		var written [][]byte
		for code := range outputs {
			written = append(written, bytes.Join(rapid.SliceOf(piece).Draw(t, "output"), nil))
			stream = fmt.Appendf(stream, "%s%sended %d 0\n%[2]s", written[code], run.mark, code)
		}
		stream = fmt.Appendf(stream, "%sfinished%[1]s", run.mark)

		for len(stream) > 0 {
			if run.Finished {
				t.Fatal("finished early")
			}
			size := rapid.IntRange(1, len(stream)).Draw(t, "size")
			if _, err := run.Write(stream[:size]); err != nil {
				t.Fatal(err)
			}
			stream = stream[size:]
		}
		for code, outcome := range run.Outcomes {
			if outcome.ExitCode != code || !bytes.Equal(outputs[code].Bytes(), written[code]) {
				t.Fatalf("step %d: %+v with %q", code, outcome, outputs[code].Bytes())
			}
		}
		if !run.Finished {
			t.Fatal("not finished")
		}
	})
}

func TestAReportOutOfTurnIsAnError(t *testing.T) {
	for _, reports := range [][]string{{"ended 0 0"}, {"started", "finished"}, {"started", "started"}, {"started", "ended 0 0", "ended 0 0"}} {
		run := New(Plan{Steps: make([]Step, 1)})
		var err error
		for _, report := range reports {
			_, err = fmt.Fprintf(run, "%s%s%[1]s", run.mark, report)
		}
		if !errors.Is(err, errGarbled) || run.Finished {
			t.Errorf("%q: got %v", reports, err)
		}
	}
}

func TestCountersAreReadFromEitherCgroupVersion(t *testing.T) {
	const network = `==> /proc/net/snmp <==
Ip: Forwarding OutNoRoutes
Ip: 2 1
Tcp: ActiveOpens AttemptFails
Tcp: 900 10
Udp: InDatagrams NoPorts
Udp: 900 100
UdpLite: InDatagrams NoPorts
UdpLite: 900 900

==> /proc/net/snmp6 <==
Ip6InNoRoutes 900
Ip6OutNoRoutes                  	1000
Udp6NoPorts                     	10000

`
	for text, want := range map[string]counters{
		"":      {freeBytes: -1},
		network: {blocked: 11111, freeBytes: -1},
		"==> /sys/fs/cgroup/memory.events <==\nmax 900\noom 900\noom_kill 2\noom_group_kill 0\n\n==> /sys/fs/cgroup/pids.events <==\nmax 3\n":  {2, 3, 0, -1},
		"==> /sys/fs/cgroup/memory/memory.oom_control <==\noom_kill_disable 0\noom_kill 2\n\n==> /sys/fs/cgroup/pids/pids.events <==\nmax 3\n": {2, 3, 0, -1},
		"==> disk <==\n10 4096 5 9\n": {freeBytes: 40960},
		"==> disk <==\n10 4096 0 9\n": {freeBytes: 0},
		"==> disk <==\n10 4096 0 0\n": {freeBytes: 40960},
	} {
		if got := readCounters(text); got != want {
			t.Errorf("got %+v, want %+v from\n%s", got, want, text)
		}
	}
}
