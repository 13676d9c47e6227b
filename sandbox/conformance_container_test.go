//go:build unix

package sandbox

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

// dial defines a shell function that sends a request to a host and port, with whichever tool the image has.
const dial = `dial() {
	if command -v bash >/dev/null; then
		bash -c 'exec 3<>/dev/tcp/$0/$1 && printf "GET / HTTP/1.0\r\n\r\n" >&3 && cat <&3' "$1" "$2"
	else
		case $1 in *:*) set -- "[$1]" "$2" ;; esac
		wget -q -O - "http://$1:$2/"
	fi
}
`

// onlyLoopback stops a script that could reach anything else.
const onlyLoopback = `test "$(tail -n +2 /proc/net/route | wc -l)" = 0; test "$(grep -vc ' lo$' /proc/net/ipv6_route)" = 0; `

// serve returns the port of a server on this machine's loopback, and a count of its visits.
func serve(t *testing.T) (int, *atomic.Int32) {
	var visits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { visits.Add(1) }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).Port, &visits
}

var everyContainer = suite{
	"the user is unprivileged and has an account and a home": func(t *testing.T, r rig) {
		got := r.output(t, Job{}, `
			test "$(id -u)" != 0; id -un
			grep -E '^(CapEff|CapBnd|NoNewPrivs|Seccomp):' /proc/self/status | tr -d '\t'
			grep '^nuhuh:' /etc/passwd | cut -d: -f6; echo "$HOME"; ls -A "$HOME"
			touch "$HOME/a" /tmp/a `+WorkDir+"/a "+CacheDir+"/a "+PrivateDir+`/a
			if touch /etc/a 2>/dev/null; then echo wrote /etc; fi`)
		want(t, got, "nuhuh\nCapEff:0000000000000000\nCapBnd:0000000000000000\nNoNewPrivs:1\nSeccomp:2\n"+HomeDir+"\n"+HomeDir)
	},

	"the tree keeps modes and links and has nothing else": func(t *testing.T, r rig) {
		long := strings.Repeat("folder/", 30) + "한글 'é'\n.txt"
		tree := writeTree(t, map[string]string{"run": "#!/bin/sh", "plain": "old", long: "deep"})
		must(t, os.WriteFile(filepath.Join(tree.Root, "ignored"), nil, 0o644))
		must(t, os.Symlink("../plain", filepath.Join(tree.Root, "folder/link")))
		tree.Files = append(tree.Files, "folder/link", "vanished")
		tree.Added = map[string][]byte{"plain": []byte("new"), "made/up": []byte("added")}
		got := r.output(t, Job{Tree: tree, Env: []string{"LONG=" + long}}, `ls -A; stat -c %a run plain; readlink folder/link; cat folder/link made/up "$LONG"`)
		want(t, got, "folder\nmade\nplain\nrun\n755\n644\n../plain\nnewaddeddeep")
	},

	"a tree that cannot be read runs nothing": func(t *testing.T, r rig) {
		tree := writeTree(t, map[string]string{"a": "a"})
		tree.Files = append(tree.Files, "b/../../outside")
		ran := newSignal()
		_, err := r.try(t.Context(), Job{Tree: tree, Steps: []Step{{Args: []string{"echo"}, Output: ran}}})
		wantError(t, err, "copying the project", "leaves the tree")
		select {
		case <-ran.fired:
			t.Error("the step ran")
		default:
		}
	},

	"a script cannot change the host's tree or see its variables or home": func(t *testing.T, r rig) {
		tree := writeTree(t, map[string]string{"tracked": "before"})
		secret := filepath.Join(os.Getenv("HOME"), "secret")
		must(t, os.WriteFile(secret, nil, 0o644))
		got := r.output(t, Job{Tree: tree, Env: []string{"ROOT=" + tree.Root, "SECRET=" + secret}}, `
			echo after >tracked; touch new
			for path in "$ROOT" "$SECRET" /etc/shadow /etc/ssh /etc/ssl/private /var/run/docker.sock; do test ! -e "$path" || echo "sees $path"; done
			cat /proc/[0-9]*/environ 2>/dev/null | tr '\0' '\n' | grep HOST_VARIABLE || :`)
		want(t, got, "")
		entries, _ := os.ReadDir(tree.Root)
		content, _ := os.ReadFile(filepath.Join(tree.Root, "tracked"))
		want(t, len(entries), 1)
		want(t, string(content), "before")
	},

	"a server on the host's loopback is out of reach and each blocked connection is counted": func(t *testing.T, r rig) {
		port, visits := serve(t)
		results := r.run(t, Job{Steps: []Step{
			sh(dial + fmt.Sprint("dial 127.0.0.1 ", port)),
			sh("exit 1"),
			sh(dial + onlyLoopback + "dial 192.0.2.1 80"),
			sh(dial + onlyLoopback + "dial nothing.invalid 80"),
		}})
		want(t, visits.Load(), 0)
		for i, blocked := range []bool{true, false, true, true} {
			if got := results[i]; got.ExitCode == 0 || (got.BlockedConnections > 0) != blocked {
				t.Errorf("step %d: exit code %d and %d blocked\n%s", i, got.ExitCode, got.BlockedConnections, got.Tail)
			}
		}
	},

	"a step reaches its own server by name": func(t *testing.T, r rig) {
		result := r.run(t, Job{Steps: []Step{sh(dial + `
			if command -v perl >/dev/null; then
				perl -MIO::Socket::INET -e '$s = IO::Socket::INET->new(Listen => 5, LocalAddr => "127.0.0.1:8080"); while ($c = $s->accept) { <$c>; <$c>; print $c "hello\n"; close $c }' &
			else
				echo hello >index.html; httpd -f -p 127.0.0.1:8080 &
			fi
			until grep -q ':1F90 00000000:0000 0A' /proc/net/tcp; do sleep 0.05; done
			dial localhost 8080; dial "$(uname -n)" 8080`)}})[0]
		want(t, string(result.Tail), "hello\nhello\n")
		if r.engine.info.Kind != "podman" {
			want(t, result.BlockedConnections, 0)
		}
	},

	"orphans are reaped": func(t *testing.T, r rig) {
		r.output(t, Job{}, `orphan=$(sh -c 'sleep 0.1 >/dev/null & echo $!'); while test -e /proc/$orphan; do sleep 0.05; done`)
	},

	"a daemon dies with its step": func(t *testing.T, r rig) {
		results := r.run(t, Job{Steps: []Step{sh("setsid sleep 600 & echo $! >pid"), sh("test ! -e /proc/$(cat pid)")}})
		wantEnding(t, results[1], Exited, 0)
	},

	"running out of memory is told apart": func(t *testing.T, r rig) {
		results := r.run(t, Job{Limits: Limits{MemoryBytes: 48 << 20}, Steps: []Step{
			sh("dd if=/dev/zero of=/dev/null bs=300M count=1 || exit 1"),
			sh("exit 1"),
		}})
		wantEnding(t, results[0], OutOfMemory, 1)
		wantEnding(t, results[1], Exited, 1)
	},

	"a fork bomb is contained and told apart": func(t *testing.T, r rig) {
		results := r.run(t, Job{Limits: Limits{Processes: 40}, Steps: []Step{
			// It is lit only once the limit is seen to be in force.
			sh(`grep -qsx 40 /sys/fs/cgroup/pids.max /sys/fs/cgroup/pids/pids.max
				bomb() { bomb & bomb & exec sleep 600; }
				bomb &
				while :; do sleep 600 & done`),
			sh("exit 1"),
		}})
		want(t, results[0].Ending, OutOfProcesses)
		wantEnding(t, results[1], Exited, 1)
	},

	"a failure that only talks of a full disk is the project's": func(t *testing.T, r rig) {
		wantEnding(t, r.run(t, Job{Steps: []Step{sh("echo FAIL: handles ENOSPC; exit 1")}})[0], Exited, 1)
	},

	"a mount is read-only": func(t *testing.T, r rig) {
		source := writeTree(t, map[string]string{"file": "mounted"}).Root
		must(t, os.Chmod(source, 0o777))
		want(t, r.output(t, Job{Mounts: []Mount{{source, "/opt/tools"}}}, "cat /opt/tools/file; touch /opt/tools/new 2>/dev/null || echo ' refused'"), "mounted refused")
	},

	"the network is there for a job or layer that asks for it": func(t *testing.T, r rig) {
		port, visits := serve(t)
		hostNetwork, err := os.Readlink("/proc/self/ns/net")
		must(t, err)
		// With a bridge there is a route out; with none, the network is the host's.
		script := dial + fmt.Sprintf(`
			if [ "$(readlink /proc/self/ns/net)" = '%s' ]; then dial localhost %d >/dev/null; echo host; else tail -n +2 /proc/net/route | grep -q .; fi
			grep -q nameserver /etc/resolv.conf`, hostNetwork, port)
		fetch := Layer{Purpose: "fetching", Key: fmt.Sprint(port, time.Now()), Network: true, Steps: []Step{sh(script)}}
		// A job reaches this machine's services, whether or not the engine has a bridge.
		want(t, r.output(t, Job{Layers: []Layer{fetch}, Network: true}, script), "host")
		want(t, visits.Load() > 0, true)
		r.output(t, Job{Layers: []Layer{fetch}}, onlyLoopback)
	},
}
